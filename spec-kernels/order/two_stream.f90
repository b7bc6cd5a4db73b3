! Radiation down and up each column, with the level as the first subscript and a scalar carried along it.
!@ family order
!@ sizes 90 40000
!@ real(8) :: transmit(47,n), planck(47,n), ground(n), down(0:47,n), up(0:47,n)
!@ setup transmit = 0.6d0*transmit
!@ call two_stream(transmit, planck, ground, down, up)
module two_stream_m
  implicit none
contains
  subroutine two_stream(transmit, planck, ground, down, up)
    real(8), intent(in) :: transmit(:,:), planck(:,:), ground(:)
    real(8), intent(out) :: down(0:,:), up(0:,:)
    real(8) :: beam
    integer :: column, level, levels
    levels = size(transmit,1)
    do column = 1, size(transmit,2)
      beam = 0
      down(0,column) = beam
      do level = 1, levels
        beam = beam*transmit(level,column) + planck(level,column)*(1 - transmit(level,column))
        down(level,column) = beam
      end do
      beam = 0.95d0*ground(column) + 0.05d0*beam
      up(levels,column) = beam
      do level = levels, 1, -1
        beam = beam*transmit(level,column) + planck(level,column)*(1 - transmit(level,column))
        up(level-1,column) = beam
      end do
    end do
  end subroutine
end module two_stream_m
