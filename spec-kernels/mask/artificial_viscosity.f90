! Shock viscosity of a Lagrangian hydrocode, which acts only in active cells under compression.
!@ family mask
!@ sizes 36 900
!@ real(8) :: u(n+1,n+1), v(n+1,n+1), density(n,n), pressure(n,n), q(n,n)
!@ integer :: material(n,n)
!@ setup material = mod(material, 10)
!@ call artificial_viscosity(n, n, material, u, v, density, pressure, q)
module artificial_viscosity_m
  implicit none
contains
  subroutine artificial_viscosity(nx, ny, material, u, v, density, pressure, q)
    integer, intent(in) :: nx, ny, material(nx,ny)
    real(8), intent(in) :: u(nx+1,ny+1), v(nx+1,ny+1), density(nx,ny), pressure(nx,ny)
    real(8), intent(out) :: q(nx,ny)
    real(8), parameter :: linear = 0.06d0, quadratic = 1.5d0, gamma = 1.4d0
    real(8) :: jump, sound
    integer :: i, j
    do j = 1, ny
      do i = 1, nx
        jump = 0.5d0*(u(i+1,j) + u(i+1,j+1) - u(i,j) - u(i,j+1) + v(i,j+1) + v(i+1,j+1) - v(i,j) - v(i+1,j))
        if (material(i,j) == 0 .or. jump >= 0) then
          q(i,j) = 0
        else
          sound = sqrt(gamma*pressure(i,j)/density(i,j))
          q(i,j) = density(i,j)*(quadratic*jump**2 - linear*sound*jump)
        end if
      end do
    end do
  end subroutine
end module artificial_viscosity_m
