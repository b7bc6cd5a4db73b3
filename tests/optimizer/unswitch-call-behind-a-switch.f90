! The call turns its own switch off, which only the version with the call must notice.
!@ fires unswitch
!@ fires vectorize
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, .false., n)
!@ run call work(a, b, .true., n)
module kernel
  logical :: tracing
contains
  subroutine work(a, b, traced, n)
    real(8) :: a(n), b(n)
    logical :: traced
    tracing = traced
    do i = 1, n
      a(i) = a(i) + b(i)
      if (tracing) call trace(a(i), i)
    end do
  end subroutine
  recursive subroutine trace(x, count)
    real(8) :: x
    integer, value :: count
    x = 2*x
    if (count == 3) tracing = .false.
    if (count > 1) call trace(x, count - 1)
  end subroutine
end module
