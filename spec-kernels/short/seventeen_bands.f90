! Absorption in 17 spectral bands, which lie side by side, with a weighted total for each layer.
!@ family short
!@ sizes 45 20000
!@ real(8) :: tau(17,n), source(17,n), weight(17), flux(17,n), total(n)
!@ call seventeen_bands(n, 17, tau, source, weight, flux, total)
module seventeen_bands_m
  implicit none
contains
  subroutine seventeen_bands(n, bands, tau, source, weight, flux, total)
    integer, intent(in) :: n, bands
    real(8), intent(in) :: tau(bands,n), source(bands,n), weight(bands)
    real(8), intent(out) :: flux(bands,n), total(n)
    integer :: k
    flux(:,1) = source(:,1)
    total(1) = 0
    do k = 2, n
      flux(:,k) = (flux(:,k-1) + tau(:,k)*source(:,k))/(1 + tau(:,k))
      total(k) = sum(weight*flux(:,k))
    end do
  end subroutine
end module seventeen_bands_m
