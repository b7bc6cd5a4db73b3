! Baroclinic pressure gradient on an ocean tile with terrain-following levels, summed from the surface down.
!@ family ocean
!@ sizes 22 200
!@ real(8) :: rho(-2:n+2,-2:n+2,20), z(-2:n+2,-2:n+2,20), hz(-2:n+2,-2:n+2,20), width(-2:n+2,-2:n+2), ru(-2:n+2,-2:n+2,20)
!@ setup do k = 1, 20; z(:,:,k) = z(:,:,k) + 2*k; end do
!@ call pressure_gradient(-2, -2, 1, n, 1, n, 20, rho, z, hz, width, ru)
module pressure_gradient_m
  implicit none
  real(8), parameter :: buoyancy = 9.81d0/1025
contains
  subroutine pressure_gradient(lbi, lbj, is, ie, js, je, top, rho, z, hz, width, ru)
    integer, intent(in) :: lbi, lbj, is, ie, js, je, top
    real(8), intent(in) :: rho(lbi:,lbj:,:), z(lbi:,lbj:,:), hz(lbi:,lbj:,:), width(lbi:,lbj:)
    real(8), intent(inout) :: ru(lbi:,lbj:,:)
    real(8) :: phi(is-3:ie+3), across, upward, thick, slope
    integer :: i, j, k
    do j = js, je
      do i = is, ie
        phi(i) = 0.5d0*buoyancy*(rho(i,j,top) - rho(i-1,j,top))*(hz(i,j,top) + hz(i-1,j,top))
        ru(i,j,top) = -0.5d0*(hz(i,j,top) + hz(i-1,j,top))*phi(i)*width(i,j)
      end do
      do k = top - 1, 1, -1
        do i = is, ie
          across = rho(i,j,k+1) - rho(i-1,j,k+1) + rho(i,j,k) - rho(i-1,j,k)
          upward = rho(i,j,k+1) + rho(i-1,j,k+1) - rho(i,j,k) - rho(i-1,j,k)
          thick = z(i,j,k+1) + z(i-1,j,k+1) - z(i,j,k) - z(i-1,j,k)
          slope = z(i,j,k+1) - z(i-1,j,k+1) + z(i,j,k) - z(i-1,j,k)
          phi(i) = phi(i) + 0.25d0*buoyancy*(across*thick - upward*slope)
          ru(i,j,k) = -0.5d0*(hz(i,j,k) + hz(i-1,j,k))*phi(i)*width(i,j)
        end do
      end do
    end do
  end subroutine
end module pressure_gradient_m
