! A weighted sum over a volume.
!@ family stream
!@ sizes 18 130
!@ real(8) :: u(n,n,n), v(n,n,n), dz(n), energy
!@ call weighted_energy(u, v, dz, energy)
module weighted_energy_m
  implicit none
contains
  subroutine weighted_energy(u, v, dz, energy)
    real(8), intent(in) :: u(:,:,:), v(:,:,:), dz(:)
    real(8), intent(out) :: energy
    integer :: i, j, k
    energy = 0
    do k = 1, size(u,3)
      do j = 1, size(u,2)
        do i = 1, size(u,1)
          energy = energy + 0.5d0*dz(k)*(u(i,j,k)**2 + v(i,j,k)**2)
        end do
      end do
    end do
  end subroutine
end module weighted_energy_m
