! A polynomial equation of state with a square root, and the buoyancy frequency from it.
!@ family stream
!@ sizes 17 200
!@ real(8) :: t(n,n,30), s(n,n,30), z(30), rho(n,n,30), bvf(n,n,30)
!@ call seawater_density(t, s, z, rho, bvf)
module seawater_density_m
  implicit none
contains
  elemental real(8) function density(t, s, p)
    real(8), intent(in) :: t, s, p
    real(8) :: surface, bulk
    surface = 999.84d0 + t*(6.79d-2 + t*(-9.09d-3 + t*(1d-4 - 1.1d-6*t))) + s*(0.824d0 - 4.1d-3*t) &
      + s*sqrt(s)*(-5.7d-3 + 1d-4*t) + 4.8d-4*s*s
    bulk = 19652d0 + t*(148.4d0 - 2.3d0*t) + s*(54.7d0 - 0.6d0*t) + p*(3.24d0 + 1.4d-3*t + 8.5d-5*p)
    density = surface/(1 - p/bulk)
  end function
  subroutine seawater_density(t, s, z, rho, bvf)
    real(8), intent(in) :: t(:,:,:), s(:,:,:), z(:)
    real(8), intent(inout) :: rho(:,:,:), bvf(:,:,:)
    integer :: k
    do k = 1, size(z)
      rho(:,:,k) = density(t(:,:,k), s(:,:,k), z(k))
    end do
    do k = 2, size(z)
      bvf(:,:,k) = 9.81d-3*(rho(:,:,k) - density(t(:,:,k-1), s(:,:,k-1), z(k)))/z(k)
    end do
  end subroutine
end module seawater_density_m
