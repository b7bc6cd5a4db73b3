! A loop order ported from C. With OpenMP.
!@ family order
!@ sizes 130 1700
!@ real(8) :: a(n,n), b(n,n), c(n,n)
!@ call row_major_update(a, b, c, 0.25d0)
module row_major_update_m
  implicit none
contains
  subroutine row_major_update(a, b, c, w)
    real(8), intent(inout) :: a(:,:)
    real(8), intent(in) :: b(:,:), c(:,:), w
    integer :: i, j
    !$omp parallel do
    do i = 1, size(a,1)
      do j = 1, size(a,2)
        a(i,j) = w*a(i,j) + b(i,j)*c(i,j)
      end do
    end do
  end subroutine
end module row_major_update_m
