! Particle densities from a piecewise cubic kernel, in a function.
!@ family mask
!@ sizes 150 2000
!@ real(8) :: x(n), y(n), rho(n)
!@ call smoothing_kernel(x, y, 0.2d0, rho)
module smoothing_kernel_m
  implicit none
contains
  pure real(8) function spline(q)
    real(8), intent(in) :: q
    if (q >= 2) then
      spline = 0
      return
    end if
    spline = 0.25d0*(2 - q)**3
    if (q < 1) spline = spline - (1 - q)**3
  end function

  subroutine smoothing_kernel(x, y, h, rho)
    real(8), intent(in) :: x(:), y(:), h
    real(8), intent(out) :: rho(:)
    integer :: i, j
    do i = 1, size(x)
      rho(i) = 0
      do j = 1, size(x)
        if (j == i) cycle
        rho(i) = rho(i) + spline(sqrt((x(i) - x(j))**2 + (y(i) - y(j))**2)/h)
      end do
    end do
  end subroutine
end module smoothing_kernel_m
