! Departures from a masked mean along the first dimension, and their variance.
!@ family array
!@ sizes 22 140
!@ real(8) :: t(n,n,n), w(n,n), anomaly(n,n,n), variance(n,n)
!@ call zonal_anomaly(t, w, anomaly, variance)
module zonal_anomaly_m
  implicit none
contains
  subroutine zonal_anomaly(t, w, anomaly, variance)
    real(8), intent(in) :: t(:,:,:), w(:,:)
    real(8), intent(out) :: anomaly(:,:,:), variance(:,:)
    real(8) :: mean
    integer :: j, k
    do k = 1, size(t,3)
      do j = 1, size(t,2)
        mean = sum(t(:,j,k)*w(:,j))/sum(w(:,j))
        anomaly(:,j,k) = t(:,j,k) - mean
        variance(j,k) = sum(anomaly(:,j,k)**2)/size(t,1)
      end do
    end do
  end subroutine
end module zonal_anomaly_m
