! Vorticity of fields that all live in one work array, at offsets and strides computed by hand.
!@ family index
!@ sizes 13 100
!@ real(8) :: work(6*n**3)
!@ integer :: origin(6)
!@ setup do i = 1, 6; origin(i) = (i - 1)*n**3; end do
!@ call workspace_curl(n, n, n, origin, 0.5d0, work)
module workspace_curl_m
  implicit none
contains
  subroutine workspace_curl(nx, ny, nz, origin, scale, work)
    integer, intent(in) :: nx, ny, nz, origin(6)
    real(8), intent(in) :: scale
    real(8), intent(inout) :: work(*)
    integer :: i, j, k, cell, plane, u, v, w
    plane = nx*ny
    do k = 2, nz - 1
      do j = 2, ny - 1
        do i = 2, nx - 1
          cell = i + (j - 1)*nx + (k - 1)*plane
          u = origin(1) + cell
          v = origin(2) + cell
          w = origin(3) + cell
          work(origin(4)+cell) = scale*(work(w+nx) - work(w-nx) - work(v+plane) + work(v-plane))
          work(origin(5)+cell) = scale*(work(u+plane) - work(u-plane) - work(w+1) + work(w-1))
          work(origin(6)+cell) = scale*(work(v+1) - work(v-1) - work(u+nx) + work(u-nx))
        end do
      end do
    end do
  end subroutine
end module workspace_curl_m
