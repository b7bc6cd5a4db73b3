! Cholesky factorization by dot products.
!@ family dense
!@ sizes 70 520
!@ real(8) :: a(n,n), l(n,n)
!@ setup do i = 1, n; a(i,i) = a(i,i) + 2*n; end do
!@ call cholesky_factor(n, a, l)
module cholesky_factor_m
  implicit none
contains
  subroutine cholesky_factor(n, a, l)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n,n)
    real(8), intent(inout) :: l(n,n)
    real(8) :: s
    integer :: i, j, k
    do j = 1, n
      s = a(j,j)
      do k = 1, j - 1
        s = s - l(j,k)**2
      end do
      l(j,j) = sqrt(s)
      do i = j + 1, n
        s = a(i,j)
        do k = 1, j - 1
          s = s - l(i,k)*l(j,k)
        end do
        l(i,j) = s/l(j,j)
      end do
    end do
  end subroutine
end module cholesky_factor_m
