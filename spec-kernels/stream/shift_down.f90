! Makes room at the front of each column by moving it down, from the far end.
!@ family stream
!@ sizes 45 512
!@ real(8) :: history(n,n), latest(n)
!@ call shift_down(n, latest, history)
module shift_down_m
  implicit none
contains
  subroutine shift_down(n, latest, history)
    integer, intent(in) :: n
    real(8), intent(in) :: latest(n)
    real(8), intent(inout) :: history(n,n)
    integer :: i, j
    do j = 1, n
      do i = n, 2, -1
        history(i,j) = history(i-1,j)
      end do
      history(1,j) = latest(j)
    end do
  end subroutine
end module shift_down_m
