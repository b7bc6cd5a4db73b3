! A sparse matrix of 3 by 3 blocks times a vector.
!@ family gather
!@ sizes 300 60000
!@ real(8) :: val(3,3,9*n), x(3,n), y(3,n)
!@ integer :: col(9*n), first(n+1)
!@ setup do i = 1, 9*n; col(i) = 1 + mod(i/9 + mod(col(i), 100), n); end do
!@ setup first(1) = 1; do i = 1, n; first(i+1) = first(i) + 5 + mod(first(i+1), 5); end do
!@ call block_sparse(n, first, col, val, x, y)
module block_sparse_m
  implicit none
contains
  subroutine block_sparse(n, first, col, val, x, y)
    integer, intent(in) :: n, first(n+1), col(*)
    real(8), intent(in) :: val(3,3,*), x(3,n)
    real(8), intent(out) :: y(3,n)
    integer :: row, p
    do row = 1, n
      y(:,row) = 0
      do p = first(row), first(row+1) - 1
        y(:,row) = y(:,row) + matmul(val(:,:,p), x(:,col(p)))
      end do
    end do
  end subroutine
end module block_sparse_m
