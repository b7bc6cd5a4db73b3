! Assumed-shape arrays get a unit-stride version; the other version serves any stride.
!@ fires version
!@ data real(8) :: a(2*n), b(2*n)
!@ run call work(a, b)
!@ run call work(a(::2), b(2*n:n + 1:-1))
module kernel
contains
  subroutine work(a, b)
    real(8) :: a(:), b(:)
    do i = 1, size(a)
      a(i) = a(i) + b(i)
    end do
  end subroutine
end module
