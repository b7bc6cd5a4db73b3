! A recurrence at a distance that is known only at run time, as in a delay line.
!@ family order
!@ sizes 512 100000
!@ real(4) :: signal(n), echo(n)
!@ call lagged_copy(n, 45, signal, echo)
module lagged_copy_m
  implicit none
contains
  subroutine lagged_copy(n, delay, signal, echo)
    integer, intent(in) :: n, delay
    real, intent(in) :: signal(n)
    real, intent(out) :: echo(n)
    integer :: i
    echo(:delay) = signal(:delay)
    do i = delay + 1, n
      echo(i) = signal(i) + 0.6*echo(i-delay)
    end do
  end subroutine
end module lagged_copy_m
