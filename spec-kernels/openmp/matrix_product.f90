! Matrix product in column order, as the reference BLAS arranges it. With OpenMP.
!@ family dense
!@ sizes 70 610
!@ real(8) :: a(n,n), b(n,n), c(n,n)
!@ call matrix_product(1.5d0, a, b, 0.5d0, c)
module matrix_product_m
  implicit none
contains
  subroutine matrix_product(alpha, a, b, beta, c)
    real(8), intent(in) :: alpha, beta, a(:,:), b(:,:)
    real(8), intent(inout) :: c(:,:)
    real(8) :: scaled
    integer :: i, j, l
    !$omp parallel do private(scaled)
    do j = 1, size(c,2)
      do i = 1, size(c,1)
        c(i,j) = beta*c(i,j)
      end do
      do l = 1, size(a,2)
        scaled = alpha*b(l,j)
        do i = 1, size(c,1)
          c(i,j) = c(i,j) + scaled*a(i,l)
        end do
      end do
    end do
  end subroutine
end module matrix_product_m
