! A sparse product with rows of equal length.
!@ family gather
!@ sizes 1000 250000
!@ real(8) :: val(n,12), x(n), y(n)
!@ integer :: col(n,12)
!@ setup do j = 1, 12; do i = 1, n; col(i,j) = 1 + mod(i + mod(col(i,j), 300), n); end do; end do
!@ call padded_sparse(val, col, x, y)
module padded_sparse_m
  implicit none
contains
  subroutine padded_sparse(val, col, x, y)
    real(8), intent(in) :: val(:,:), x(:)
    integer, intent(in) :: col(:,:)
    real(8), intent(out) :: y(:)
    integer :: i, k
    do i = 1, size(y)
      y(i) = 0
      do k = 1, size(val,2)
        y(i) = y(i) + val(i,k)*x(col(i,k))
      end do
    end do
  end subroutine
end module padded_sparse_m
