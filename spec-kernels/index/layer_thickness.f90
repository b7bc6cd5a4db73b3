! Continuity equation of a layered ocean model whose grid is a record of bounds and allocatable metrics.
!@ family index
!@ sizes 23 260
!@ real(8) :: h(-1:n+2,-1:n+2,8), hnew(-1:n+2,-1:n+2,8), u(-2:n+2,-1:n+2,8), v(-1:n+2,-2:n+2,8), metric(-2:n+2,-2:n+2)
!@ declarations type(grid) :: g
!@ setup g%isd = -1; g%jsd = -1; g%is = 1; g%ie = n; g%js = 1; g%je = n; g%nz = 8
!@ setup allocate(g%dy_u(-2:n+2,-1:n+2), g%dx_v(-1:n+2,-2:n+2), g%inverse_area(-1:n+2,-1:n+2))
!@ setup g%dy_u = metric(:,-1:); g%dx_v = metric(-1:,:); g%inverse_area = 1/metric(-1:,-1:)
!@ call layer_thickness(g, 0.05d0, u, v, h, hnew)
module layer_thickness_m
  implicit none
  type grid
    integer :: isd, jsd, is, ie, js, je, nz
    real(8), allocatable :: dy_u(:,:), dx_v(:,:), inverse_area(:,:)
  end type
contains
  subroutine layer_thickness(g, dt, u, v, h, hnew)
    type(grid), intent(in) :: g
    real(8), intent(in) :: dt, u(g%isd-1:,g%jsd:,:), v(g%isd:,g%jsd-1:,:), h(g%isd:,g%jsd:,:)
    real(8), intent(inout) :: hnew(g%isd:,g%jsd:,:)
    real(8) :: east, west, north, south
    integer :: i, j, k
    do k = 1, g%nz; do j = g%js, g%je; do i = g%is, g%ie
      east = g%dy_u(i,j)*u(i,j,k)*(h(i,j,k) + h(i+1,j,k))
      west = g%dy_u(i-1,j)*u(i-1,j,k)*(h(i-1,j,k) + h(i,j,k))
      north = g%dx_v(i,j)*v(i,j,k)*(h(i,j,k) + h(i,j+1,k))
      south = g%dx_v(i,j-1)*v(i,j-1,k)*(h(i,j-1,k) + h(i,j,k))
      hnew(i,j,k) = max(h(i,j,k) - 0.5d0*dt*g%inverse_area(i,j)*((east - west) + (north - south)), 1d-10)
    end do; end do; end do
  end subroutine
end module layer_thickness_m
