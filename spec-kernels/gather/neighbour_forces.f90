! Lennard-Jones forces over a neighbour list, with a cut-off.
!@ family gather
!@ sizes 300 60000
!@ real(8) :: x(n), y(n), z(n), fx(n), fy(n), fz(n)
!@ integer :: partner(48,n), partners(n)
!@ setup x = 3*x; y = 3*y; z = 3*z; partners = 30 + mod(partners, 19)
!@ setup do i = 1, n; partner(:,i) = 1 + mod(i + mod(partner(:,i), 250), n); end do
!@ call neighbour_forces(partners, partner, 6.25d0, x, y, z, fx, fy, fz)
module neighbour_forces_m
  implicit none
contains
  subroutine neighbour_forces(partners, partner, cutoff2, x, y, z, fx, fy, fz)
    integer, intent(in) :: partners(:), partner(:,:)
    real(8), intent(in) :: cutoff2, x(:), y(:), z(:)
    real(8), intent(out) :: fx(:), fy(:), fz(:)
    real(8) :: dx, dy, dz, r2, s2, s6, f
    integer :: i, j, m
    fx = 0; fy = 0; fz = 0
    do i = 1, size(x)
      do m = 1, partners(i)
        j = partner(m,i)
        dx = x(i) - x(j); dy = y(i) - y(j); dz = z(i) - z(j)
        r2 = dx*dx + dy*dy + dz*dz
        if (r2 > cutoff2) cycle
        s2 = 1/(r2 + 0.5d0)
        s6 = s2**3
        f = 48*s6*(s6 - 0.5d0)*s2
        fx(i) = fx(i) + f*dx
        fy(i) = fy(i) + f*dy
        fz(i) = fz(i) + f*dz
      end do
    end do
  end subroutine
end module neighbour_forces_m
