! The extremes of a field, and the largest stable time step.
!@ family stream
!@ sizes 1000 2000000
!@ real(8) :: u(n), c(n), dx(n)
!@ real(8) :: low, high, dt
!@ call courant_limit(u, c, dx, low, high, dt)
module courant_limit_m
  implicit none
contains
  subroutine courant_limit(u, c, dx, low, high, dt)
    real(8), intent(in) :: u(:), c(:), dx(:)
    real(8), intent(out) :: low, high, dt
    low = minval(u)
    high = maxval(u)
    dt = 0.9d0/maxval((abs(u) + c)*dx)
  end subroutine
end module courant_limit_m
