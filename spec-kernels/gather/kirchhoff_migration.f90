! Seismic imaging: each point sums the samples that two tables of travel times select from every trace.
!@ family gather
!@ sizes 24 420
!@ real(4) :: traces(0:1023,16), amplitude(n,n), image(n,n)
!@ integer :: down(n,n), up(n,n,16)
!@ setup do j = 1, n; do i = 1, n; down(i,j) = i + j/3; up(i,j,:) = i + abs(j - n/2)/2 + mod(up(i,j,:), 4); end do; end do
!@ call kirchhoff_migration(traces, down, up, amplitude, image)
module kirchhoff_migration_m
  implicit none
contains
  subroutine kirchhoff_migration(traces, down, up, amplitude, image)
    real, intent(in) :: traces(0:,:), amplitude(:,:)
    integer, intent(in) :: down(:,:), up(:,:,:)
    real, intent(out) :: image(:,:)
    integer :: receiver, ix, iz, sample
    image = 0
    do receiver = 1, size(traces,2)
      do ix = 1, size(image,2)
        do iz = 1, size(image,1)
          sample = min(down(iz,ix) + up(iz,ix,receiver), ubound(traces,1))
          image(iz,ix) = image(iz,ix) + amplitude(iz,ix)*traces(sample,receiver)
        end do
      end do
    end do
  end subroutine
end module kirchhoff_migration_m
