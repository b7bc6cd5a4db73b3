! Implicit heat conduction in each soil column, with a conductivity that depends on ice.
!@ family order
!@ sizes 45 20000
!@ real(8) :: t(9,n), water(9,n), flux(n), dz(9), new(9,n)
!@ call soil_heat(n, 9, dz, water, flux, t, new)
module soil_heat_m
  implicit none
contains
  subroutine soil_heat(points, layers, dz, water, flux, t, new)
    integer, intent(in) :: points, layers
    real(8), intent(in) :: dz(layers), water(layers,points), flux(points), t(layers,points)
    real(8), intent(out) :: new(layers,points)
    real(8) :: kappa(layers), e(layers), f(layers), above, below, pivot
    integer :: p, l
    do p = 1, points
      do l = 1, layers
        if (t(l,p) < 1d0) then
          kappa(l) = 0.3d0 + 2.2d0*water(l,p)
        else
          kappa(l) = 0.3d0 + 0.6d0*sqrt(water(l,p))
        end if
      end do
      below = kappa(1)/dz(1)
      e(1) = below/(1 + below)
      f(1) = (t(1,p) + flux(p))/(1 + below)
      do l = 2, layers
        above = below
        below = kappa(l)/dz(l)
        pivot = 1 + above + below - above*e(l-1)
        e(l) = below/pivot
        f(l) = (t(l,p) + above*f(l-1))/pivot
      end do
      new(layers,p) = f(layers)
      do l = layers-1, 1, -1
        new(l,p) = f(l) + e(l)*new(l+1,p)
      end do
    end do
  end subroutine
end module soil_heat_m
