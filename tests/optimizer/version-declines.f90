! Explicit-shape dummy arguments need no test.
!@ declines version need no run-time test
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    do i = 1, n
      a(i) = a(i) + b(i)
    end do
  end subroutine
end module
