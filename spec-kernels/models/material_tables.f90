! FDTD step in a mixed medium: fields and tables of coefficients, each with its own run-time lower bounds.
!@ family fdtd
!@ sizes 20 110
!@ real(4) :: ex(0:n,0:n,0:n), ey(-1:n,-1:n,-1:n), dx(-2:n,-2:n,-2:n), dy(-3:n,-3:n,-3:n)
!@ real(4) :: hx(-4:n,-4:n,-4:n), hy(-5:n,-5:n,-5:n), hz(-6:n,-6:n,-6:n), keep(-7:40), gain(-8:40), decay(-9:40), eps(-10:40)
!@ integer :: medium(n,n,n)
!@ setup medium = mod(medium, 41); keep = keep/2; decay = decay/2
!@ call material_tables([(-i, i = 0, 10)], n, medium, ex, ey, dx, dy, hx, hy, hz, keep, gain, decay, eps)
module material_tables_m
  implicit none
contains
  subroutine material_tables(lb, n, medium, ex, ey, dx, dy, hx, hy, hz, keep, gain, decay, eps)
    integer, intent(in) :: lb(11), n, medium(n,n,n)
    real, intent(inout) :: ex(lb(1):n,lb(1):n,lb(1):n), ey(lb(2):n,lb(2):n,lb(2):n)
    real, intent(inout) :: dx(lb(3):n,lb(3):n,lb(3):n), dy(lb(4):n,lb(4):n,lb(4):n)
    real, intent(in) :: hx(lb(5):n,lb(5):n,lb(5):n), hy(lb(6):n,lb(6):n,lb(6):n), hz(lb(7):n,lb(7):n,lb(7):n)
    real, intent(in) :: keep(lb(8):*), gain(lb(9):*), decay(lb(10):*), eps(lb(11):*)
    integer :: i, j, k, m
    do k = 1, n
      do j = 1, n
        do i = 1, n
          m = medium(i,j,k)
          dx(i,j,k) = keep(m)*dx(i,j,k) + gain(m)*(hz(i,j,k) - hz(i,j-1,k) - hy(i,j,k) + hy(i,j,k-1))
          dy(i,j,k) = keep(m)*dy(i,j,k) + gain(m)*(hx(i,j,k) - hx(i,j,k-1) - hz(i,j,k) + hz(i-1,j,k))
          ex(i,j,k) = decay(m)*ex(i,j,k) + eps(m)*dx(i,j,k)
          ey(i,j,k) = decay(m)*ey(i,j,k) + eps(m)*dy(i,j,k)
        end do
      end do
    end do
  end subroutine
end module material_tables_m
