! Discrete-ordinates sweep of one quadrant: a wave front for each angle, summed into the scalar flux.
!@ family order
!@ sizes 24 400
!@ real(8) :: mu(12), eta(12), weight(12), sigma(n,n), source(n,n), psi(12,n,n), flux(n,n)
!@ call transport_sweep(12, n, n, mu, eta, weight, sigma, source, psi, flux)
module transport_sweep_m
  implicit none
contains
  subroutine transport_sweep(angles, nx, ny, mu, eta, weight, sigma, source, psi, flux)
    integer, intent(in) :: angles, nx, ny
    real(8), intent(in) :: mu(angles), eta(angles), weight(angles), sigma(nx,ny), source(nx,ny)
    real(8), intent(out) :: psi(angles,nx,ny), flux(nx,ny)
    real(8) :: west, south(nx)
    integer :: m, i, j
    flux = 0
    do m = 1, angles
      south = 0
      do j = 1, ny
        west = 0
        do i = 1, nx
          psi(m,i,j) = (source(i,j) + mu(m)*west + eta(m)*south(i))/(sigma(i,j) + mu(m) + eta(m))
          west = 2*psi(m,i,j) - west
          south(i) = 2*psi(m,i,j) - south(i)
          flux(i,j) = flux(i,j) + weight(m)*psi(m,i,j)
        end do
      end do
    end do
  end subroutine
end module transport_sweep_m
