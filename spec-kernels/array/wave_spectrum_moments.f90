! Height, period and direction of waves from a spectrum at each sea point.
!@ family array
!@ sizes 17 2500
!@ real(4) :: spectrum(24,25,n), freq(25), cosine(24), sine(24), height(n), period(n), heading(n)
!@ call wave_spectrum_moments(spectrum, freq, cosine, sine, height, period, heading)
module wave_spectrum_moments_m
  implicit none
contains
  subroutine wave_spectrum_moments(spectrum, freq, cosine, sine, height, period, heading)
    real, intent(in) :: spectrum(:,:,:), freq(:), cosine(:), sine(:)
    real, intent(out) :: height(:), period(:), heading(:)
    real :: band(size(freq))
    integer :: p
    do p = 1, size(height)
      band = sum(spectrum(:,:,p), dim=1)
      height(p) = 4*sqrt(sum(band))
      period(p) = sum(band)/dot_product(band, freq)
      heading(p) = atan2(sum(matmul(sine, spectrum(:,:,p))), sum(matmul(cosine, spectrum(:,:,p))))
    end do
  end subroutine
end module wave_spectrum_moments_m
