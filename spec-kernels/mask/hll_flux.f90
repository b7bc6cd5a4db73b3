! Approximate Riemann solver: a helper subroutine, wave speeds and a three-way branch.
!@ family mask
!@ sizes 600 500000
!@ real(8) :: w(0:n,3), flux(n,3)
!@ setup w(:,2) = 5*(w(:,2) - 1)
!@ call hll_flux(n, w, flux)
module hll_flux_m
  implicit none
  real(8), parameter :: adiabatic = 1.4d0
contains
  subroutine hll_flux(n, w, flux)
    integer, intent(in) :: n
    real(8), intent(in) :: w(0:n,3)
    real(8), intent(out) :: flux(n,3)
    real(8) :: ul(3), ur(3), fl(3), fr(3), cl, cr, slow, fast
    integer :: i
    do i = 1, n
      call euler_state(w(i-1,1), w(i-1,2), w(i-1,3), ul, fl, cl)
      call euler_state(w(i,1), w(i,2), w(i,3), ur, fr, cr)
      slow = min(w(i-1,2) - cl, w(i,2) - cr)
      fast = max(w(i-1,2) + cl, w(i,2) + cr)
      if (slow >= 0) then
        flux(i,:) = fl
      else if (fast <= 0) then
        flux(i,:) = fr
      else
        flux(i,:) = (fast*fl - slow*fr + slow*fast*(ur - ul))/(fast - slow)
      end if
    end do
  end subroutine
  pure subroutine euler_state(rho, v, p, u, f, sound)
    real(8), intent(in) :: rho, v, p
    real(8), intent(out) :: u(3), f(3), sound
    u = [rho, rho*v, p/(adiabatic - 1) + 0.5d0*rho*v*v]
    f = [u(2), u(2)*v + p, (u(3) + p)*v]
    sound = sqrt(adiabatic*p/rho)
  end subroutine
end module hll_flux_m
