! Each element is read before it is overwritten, so no temporary is needed.
!@ fires in-place
!@ loops lacks reserve
!@ data real(8) :: a(n)
!@ run call work(a, n)
module kernel
contains
  subroutine work(a, n)
    real(8) :: a(n)
    a(1:n - 1) = a(2:n) + 1
  end subroutine
end module
