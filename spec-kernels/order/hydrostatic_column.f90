! Pressure is integrated down each column, and the vertical velocity up.
!@ family order
!@ sizes 26 200
!@ real(8) :: rho(n,n,32), div(n,n,32), dz(32), p(n,n,32), w(n,n,33)
!@ call hydrostatic_column(rho, div, dz, p, w)
module hydrostatic_column_m
  implicit none
contains
  subroutine hydrostatic_column(rho, div, dz, p, w)
    real(8), intent(in) :: rho(:,:,:), div(:,:,:), dz(:)
    real(8), intent(out) :: p(:,:,:), w(:,:,:)
    real(8) :: above
    integer :: i, j, k, nz
    nz = size(dz)
    do i = 1, size(rho,1)
      do j = 1, size(rho,2)
        above = 0
        do k = 1, nz
          p(i,j,k) = above + 4.9d0*rho(i,j,k)*dz(k)
          above = above + 9.8d0*rho(i,j,k)*dz(k)
        end do
        w(i,j,nz+1) = 0
        do k = nz, 1, -1
          w(i,j,k) = w(i,j,k+1) - div(i,j,k)*dz(k)
        end do
      end do
    end do
  end subroutine
end module hydrostatic_column_m
