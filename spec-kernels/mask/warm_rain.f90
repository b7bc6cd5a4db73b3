! Conversion and evaporation of rain, with branches around powers.
!@ family mask
!@ sizes 45 700
!@ real(8) :: qc(n,n), qr(n,n), qv(n,n), rho(n,n), source(n,n)
!@ setup qc = 2d-3*(qc - 0.7d0); qr = 1d-3*(qr - 1)
!@ call warm_rain(qc, qr, qv, rho, source)
module warm_rain_m
  implicit none
contains
  subroutine warm_rain(qc, qr, qv, rho, source)
    real(8), intent(in), dimension(:,:) :: qc, qr, qv, rho
    real(8), intent(out) :: source(:,:)
    real(8) :: gain, loss
    integer :: i, k
    do k = 1, size(qc,2)
      do i = 1, size(qc,1)
        gain = 0
        loss = 0
        if (qc(i,k) > 1d-3) gain = 1d-3*(qc(i,k) - 1d-3)
        if (qr(i,k) > 0) then
          if (qc(i,k) > 0) gain = gain + 2.2d0*qc(i,k)*qr(i,k)**0.875d0
          if (qv(i,k) < 1) loss = min(qr(i,k), (1 - qv(i,k))*sqrt(rho(i,k)*qr(i,k))/rho(i,k))
        end if
        source(i,k) = gain - loss
      end do
    end do
  end subroutine
end module warm_rain_m
