! Twelve arrays, each with its own run-time lower bounds: more offsets than there are registers.
!@ family fdtd
!@ sizes 20 100
!@ real(4) :: ex(0:n,0:n,0:n), ey(-1:n,-1:n,-1:n), dx(-2:n,-2:n,-2:n), dy(-3:n,-3:n,-3:n), hx(-4:n,-4:n,-4:n), hy(-5:n,-5:n,-5:n)
!@ real(4) :: hz(-6:n,-6:n,-6:n), px(-7:n,-7:n,-7:n), py(-8:n,-8:n,-8:n), keep(-9:n,-9:n,-9:n), gain(-10:n,-10:n,-10:n), eps(-11:n,-11:n,-11:n)
!@ setup keep = keep/2
!@ call many_bounds([(-i, i = 0, 11)], n, ex, ey, dx, dy, hx, hy, hz, px, py, keep, gain, eps)
module many_bounds_m
  implicit none
contains
  subroutine many_bounds(lb, n, ex, ey, dx, dy, hx, hy, hz, px, py, keep, gain, eps)
    integer, intent(in) :: lb(12), n
    real, intent(inout) :: ex(lb(1):n,lb(1):n,lb(1):n), ey(lb(2):n,lb(2):n,lb(2):n)
    real, intent(inout) :: dx(lb(3):n,lb(3):n,lb(3):n), dy(lb(4):n,lb(4):n,lb(4):n)
    real, intent(in) :: hx(lb(5):n,lb(5):n,lb(5):n), hy(lb(6):n,lb(6):n,lb(6):n), hz(lb(7):n,lb(7):n,lb(7):n)
    real, intent(inout) :: px(lb(8):n,lb(8):n,lb(8):n), py(lb(9):n,lb(9):n,lb(9):n)
    real, intent(in) :: keep(lb(10):n,lb(10):n,lb(10):n), gain(lb(11):n,lb(11):n,lb(11):n)
    real, intent(in) :: eps(lb(12):n,lb(12):n,lb(12):n)
    integer :: i, j, k
    do k = 1, n
      do j = 1, n
        do i = 1, n
          dx(i,j,k) = keep(i,j,k)*dx(i,j,k) + gain(i,j,k)*(hz(i,j,k) - hz(i,j-1,k) - hy(i,j,k) + hy(i,j,k-1))
          dy(i,j,k) = keep(i,j,k)*dy(i,j,k) + gain(i,j,k)*(hx(i,j,k) - hx(i,j,k-1) - hz(i,j,k) + hz(i-1,j,k))
          px(i,j,k) = 0.5*px(i,j,k) + 0.125*ex(i,j,k)
          py(i,j,k) = 0.5*py(i,j,k) + 0.125*ey(i,j,k)
          ex(i,j,k) = eps(i,j,k)*(dx(i,j,k) - px(i,j,k))
          ey(i,j,k) = eps(i,j,k)*(dy(i,j,k) - py(i,j,k))
        end do
      end do
    end do
  end subroutine
end module many_bounds_m
