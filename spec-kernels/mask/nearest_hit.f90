! The first sphere that each ray meets: nested tests around a square root and a running minimum.
!@ family mask
!@ sizes 60 1500
!@ real(8) :: dx(n), dy(n), dz(n), cx(n), cy(n), cz(n), radius(n), depth(n)
!@ integer :: hit(n)
!@ setup radius = 0.2d0*radius
!@ call nearest_hit(dx, dy, dz, cx, cy, cz, radius, depth, hit)
module nearest_hit_m
  implicit none
contains
  subroutine nearest_hit(dx, dy, dz, cx, cy, cz, radius, depth, hit)
    real(8), intent(in), dimension(:) :: dx, dy, dz, cx, cy, cz, radius
    real(8), intent(out) :: depth(:)
    integer, intent(out) :: hit(:)
    real(8) :: a, b, discriminant, t
    integer :: ray, s
    do ray = 1, size(dx)
      a = dx(ray)**2 + dy(ray)**2 + dz(ray)**2
      depth(ray) = 100
      hit(ray) = 0
      do s = 1, size(radius)
        b = dx(ray)*cx(s) + dy(ray)*cy(s) + dz(ray)*cz(s)
        discriminant = b*b - a*(cx(s)**2 + cy(s)**2 + cz(s)**2 - radius(s)**2)
        if (discriminant > 0) then
          t = (b - sqrt(discriminant))/a
          if (t > 0 .and. t < depth(ray)) then
            depth(ray) = t
            hit(ray) = s
          end if
        end if
      end do
    end do
  end subroutine
end module nearest_hit_m
