! A subscript that is stepped by hand follows from the counter, and keeps its last value.
!@ fires induction
!@ data real(8) :: x(n), y(3*n)
!@ data integer :: inc, k | 1, 3
!@ run call work(x, y, inc, k, n)
module kernel
contains
  subroutine work(x, y, inc, k, n)
    real(8) :: x(n), y(*)
    k = 1
    do i = 1, n
      y(k) = x(i)
      k = k + inc
    end do
  end subroutine
end module
