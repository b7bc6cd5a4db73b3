! Cahn-Hilliard step: the Laplacian of a chemical potential that itself holds a Laplacian.
!@ family stencil
!@ sizes 38 1200
!@ real(8) :: c(-1:n+2,-1:n+2), potential(0:n+1,0:n+1), next(n,n)
!@ call phase_field(n, n, c, 0.5d0, 0.01d0, potential, next)
module phase_field_m
  implicit none
contains
  subroutine phase_field(nx, ny, c, kappa, dt, potential, next)
    integer, intent(in) :: nx, ny
    real(8), intent(in) :: c(-1:nx+2,-1:ny+2), kappa, dt
    real(8), intent(out) :: potential(0:nx+1,0:ny+1), next(nx,ny)
    integer :: i, j
    do j = 0, ny + 1
      do i = 0, nx + 1
        potential(i,j) = c(i,j)**3 - c(i,j) - kappa*(c(i-1,j) + c(i+1,j) + c(i,j-1) + c(i,j+1) - 4*c(i,j))
      end do
    end do
    do j = 1, ny
      do i = 1, nx
        next(i,j) = c(i,j) + dt*(potential(i-1,j) + potential(i+1,j) + potential(i,j-1) + potential(i,j+1) &
                                 - 4*potential(i,j))
      end do
    end do
  end subroutine
end module phase_field_m
