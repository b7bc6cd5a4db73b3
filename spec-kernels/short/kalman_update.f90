! Folds one scalar measurement into the six-element state and the covariance of every track.
!@ family short
!@ sizes 60 60000
!@ real(8) :: x(6,n), p(6,6,n), h(6,n), z(n), x_new(6,n), p_new(6,6,n)
!@ call kalman_update(n, x, p, h, z, 0.1d0, x_new, p_new)
module kalman_update_m
  implicit none
contains
  subroutine kalman_update(tracks, x, p, h, z, noise, x_new, p_new)
    integer, parameter :: states = 6
    integer, intent(in) :: tracks
    real(8), intent(in) :: x(states,tracks), p(states,states,tracks), h(states,tracks), z(tracks), noise
    real(8), intent(out) :: x_new(states,tracks), p_new(states,states,tracks)
    real(8) :: ph(states), gain(states)
    integer :: t, j
    do t = 1, tracks
      ph = 0
      do j = 1, states
        ph = ph + p(:,j,t)*h(j,t)
      end do
      gain = ph/(dot_product(h(:,t), ph) + noise)
      x_new(:,t) = x(:,t) + gain*(z(t) - dot_product(h(:,t), x(:,t)))
      do j = 1, states
        p_new(:,j,t) = p(:,j,t) - gain*ph(j)
      end do
    end do
  end subroutine
end module kalman_update_m
