! One tridiagonal solve per vertical column; the recurrence is the inner loop. With OpenMP.
!@ family order
!@ sizes 22 190
!@ real(8) :: lo(n,n,40), di(n,n,40), up(n,n,40), rhs(n,n,40), x(n,n,40)
!@ setup di = di + 4
!@ call tridiagonal_columns(lo, di, up, rhs, x)
module tridiagonal_columns_m
  implicit none
contains
  subroutine tridiagonal_columns(lo, di, up, rhs, x)
    real(8), intent(in), dimension(:,:,:) :: lo, di, up, rhs
    real(8), intent(out) :: x(:,:,:)
    real(8) :: gam(size(x,3)), pivot
    integer :: i, j, k, nz
    nz = size(x,3)
    !$omp parallel do private(gam, pivot) firstprivate(nz)
    do j = 1, size(x,2)
      do i = 1, size(x,1)
        pivot = 1/di(i,j,1)
        x(i,j,1) = rhs(i,j,1)*pivot
        do k = 2, nz
          gam(k) = up(i,j,k-1)*pivot
          pivot = 1/(di(i,j,k) - lo(i,j,k)*gam(k))
          x(i,j,k) = (rhs(i,j,k) - lo(i,j,k)*x(i,j,k-1))*pivot
        end do
        do k = nz-1, 1, -1
          x(i,j,k) = x(i,j,k) - gam(k+1)*x(i,j,k+1)
        end do
      end do
    end do
  end subroutine
end module tridiagonal_columns_m
