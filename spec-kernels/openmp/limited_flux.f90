! Slope limiter with a guarded division and a direction-dependent donor cell. With OpenMP.
!@ family mask
!@ sizes 90 1100
!@ real(8) :: q(-1:n+2,n), vel(n,n), flux(n,n)
!@ setup vel = vel - 1
!@ call limited_flux(q, vel, flux)
module limited_flux_m
  implicit none
contains
  subroutine limited_flux(q, vel, flux)
    real(8), intent(in) :: q(-1:,:), vel(:,:)
    real(8), intent(out) :: flux(:,:)
    real(8) :: behind, ahead, slope
    integer :: i, j, donor, side
    !$omp parallel do default(none) shared(q, vel, flux) private(donor, side, behind, ahead, slope)
    do j = 1, size(vel,2)
      do i = 1, size(vel,1)
        if (vel(i,j) > 0) then
          donor = i; side = 1
        else
          donor = i + 1; side = -1
        end if
        behind = q(donor,j) - q(donor-side,j)
        ahead = q(donor+side,j) - q(donor,j)
        slope = 0
        if (behind*ahead > 0) slope = 2*behind*ahead/(behind + ahead)
        flux(i,j) = vel(i,j)*(q(donor,j) + 0.5d0*slope)
      end do
    end do
  end subroutine
end module limited_flux_m
