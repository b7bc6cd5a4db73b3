! A rank-two update written with SPREAD, then a product with the result.
!@ family array
!@ sizes 90 1400
!@ real(8) :: a(n,n), b(n,n), u(n), v(n), x(n), y(n)
!@ call outer_update(a, b, u, v, x, y)
module outer_update_m
  implicit none
contains
  subroutine outer_update(a, b, u, v, x, y)
    real(8), intent(in) :: a(:,:), u(:), v(:), x(:)
    real(8), intent(out) :: b(:,:), y(:)
    integer :: n
    n = size(u)
    b = a + spread(u, 2, n)*spread(v, 1, n) + spread(v, 2, n)*spread(u, 1, n)
    y = matmul(x, b)
  end subroutine
end module outer_update_m
