! A 5 by 5 matrix is built at each point and applied to a vector.
!@ family short
!@ sizes 150 80000
!@ real(8) :: u(5,n), du(5,n), f(5,n)
!@ call flux_jacobian(n, u, du, f)
module flux_jacobian_m
  implicit none
contains
  subroutine flux_jacobian(n, u, du, f)
    integer, intent(in) :: n
    real(8), intent(in) :: u(5,n), du(5,n)
    real(8), intent(out) :: f(5,n)
    real(8) :: a(5,5), v(3), k, h
    integer :: i, m
    do i = 1, n
      v = u(2:4,i)/u(1,i)
      k = 0.2d0*sum(v**2)
      h = 1.4d0*u(5,i)/u(1,i) - k
      a = 0
      a(1,2) = 1
      a(2,:) = [k - v(1)**2, 1.6d0*v(1), -0.4d0*v(2), -0.4d0*v(3), 0.4d0]
      do m = 2, 3
        a(m+1,1) = -v(1)*v(m)
        a(m+1,2) = v(m)
        a(m+1,m+1) = v(1)
      end do
      a(5,:) = [v(1)*(k - h), h - 0.4d0*v(1)**2, -0.4d0*v(1)*v(2:3), 1.4d0*v(1)]
      f(:,i) = matmul(a, du(:,i))
    end do
  end subroutine
end module flux_jacobian_m
