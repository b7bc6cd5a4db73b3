! Spherical harmonics to Fourier coefficients in both hemispheres, from a triangle packed by zonal wave number.
!@ family index
!@ sizes 21 213
!@ real(8) :: p(n,n*n/2+2*n+1), spectrum(2,n*n/2+2*n+1), fourier(-n:n,2,0:n)
!@ call legendre_synthesis(n, n, p, spectrum, fourier)
module legendre_synthesis_m
  implicit none
contains
  subroutine legendre_synthesis(truncation, latitudes, p, spectrum, fourier)
    integer, intent(in) :: truncation, latitudes
    real(8), intent(in) :: p(latitudes,*), spectrum(2,*)
    real(8), intent(out) :: fourier(-latitudes:latitudes,2,0:truncation)
    real(8) :: parity
    integer :: m, degree, packed, part, j
    packed = 0
    do m = 0, truncation
      fourier(:,:,m) = 0
      parity = 1
      do degree = m, truncation
        packed = packed + 1
        do part = 1, 2
          do j = 1, latitudes
            fourier(j,part,m) = fourier(j,part,m) + spectrum(part,packed)*p(j,packed)
            fourier(-j,part,m) = fourier(-j,part,m) + parity*spectrum(part,packed)*p(j,packed)
          end do
        end do
        parity = -parity
      end do
    end do
  end subroutine
end module legendre_synthesis_m
