! The first level of each column whose density exceeds that of the surface.
!@ family mask
!@ sizes 30 260
!@ real(8) :: rho(n,n,40), z(40), depth(n,n)
!@ setup do k = 1, 40; rho(:,:,k) = 0.3d0*rho(:,:,k) + 0.02d0*k; end do
!@ call mixed_layer(rho, z, depth)
module mixed_layer_m
  implicit none
contains
  subroutine mixed_layer(rho, z, depth)
    real(8), intent(in) :: rho(:,:,:), z(:)
    real(8), intent(out) :: depth(:,:)
    integer :: i, j, k
    do j = 1, size(rho,2)
      do i = 1, size(rho,1)
        depth(i,j) = z(size(z))
        do k = 2, size(z)
          if (rho(i,j,k) - rho(i,j,1) > 0.4d0) then
            depth(i,j) = z(k-1) + (z(k) - z(k-1))*(rho(i,j,1) + 0.4d0 - rho(i,j,k-1))/(rho(i,j,k) - rho(i,j,k-1))
            exit
          end if
        end do
      end do
    end do
  end subroutine
end module mixed_layer_m
