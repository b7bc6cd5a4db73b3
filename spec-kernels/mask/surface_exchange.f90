! Exchange coefficients of the surface layer, by a few iterations on the Obukhov length.
!@ family mask
!@ sizes 45 512
!@ real(8) :: wind(n,20), dtheta(n,20), rough(n,20), drag(n,20)
!@ setup dtheta = dtheta - 1
!@ call surface_exchange(wind, dtheta, rough, drag)
module surface_exchange_m
  implicit none
contains
  subroutine surface_exchange(wind, dtheta, rough, drag)
    real(8), intent(in) :: wind(:,:), dtheta(:,:), rough(:,:)
    real(8), intent(out) :: drag(:,:)
    real(8) :: neutral, zeta, x, psi, friction
    integer :: i, j, step
    do j = 1, size(wind, 2)
      do i = 1, size(wind, 1)
        neutral = log(1000/rough(i,j))
        psi = 0
        do step = 1, 3
          friction = 0.4d0*wind(i,j)/(neutral - psi)
          zeta = max(-2d0, min(1d0, 2d-3*dtheta(i,j)/friction**2))
          if (zeta >= 0) then
            psi = -5*zeta
          else
            x = (1 - 16*zeta)**0.25d0
            psi = 2*log((1 + x)/2) + log((1 + x*x)/2) - 2*atan(x) + 1.5708d0
          end if
        end do
        drag(i,j) = (0.4d0/(neutral - psi))**2
      end do
    end do
  end subroutine
end module surface_exchange_m
