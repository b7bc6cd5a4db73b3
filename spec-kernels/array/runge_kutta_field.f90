! Four Runge-Kutta stages through an array-valued function.
!@ family array
!@ sizes 900 900000
!@ real(8) :: y(n), z(n)
!@ call runge_kutta_field(y, z, 0.01d0)
module runge_kutta_field_m
  implicit none
contains
  pure function slope(y) result(f)
    real(8), intent(in) :: y(:)
    real(8) :: f(size(y))
    f = cshift(y, -1)*(cshift(y, 1) - cshift(y, -2)) - y + 8
  end function

  subroutine runge_kutta_field(y, z, h)
    real(8), intent(in) :: y(:), h
    real(8), intent(out) :: z(:)
    real(8), dimension(size(y)) :: k1, k2, k3, k4
    k1 = slope(y)
    k2 = slope(y + h/2*k1)
    k3 = slope(y + h/2*k2)
    k4 = slope(y + h*k3)
    z = y + h/6*(k1 + 2*k2 + 2*k3 + k4)
  end subroutine
end module runge_kutta_field_m
