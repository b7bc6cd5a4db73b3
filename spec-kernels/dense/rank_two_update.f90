! The lower triangle of A B' + B A'.
!@ family dense
!@ sizes 50 400
!@ real(8) :: a(n,n), b(n,n), c(n,n)
!@ call rank_two_update(a, b, c)
module rank_two_update_m
  implicit none
contains
  subroutine rank_two_update(a, b, c)
    real(8), intent(in) :: a(:,:), b(:,:)
    real(8), intent(inout) :: c(:,:)
    integer :: i, j, k
    do j = 1, size(c,2)
      c(j:,j) = 0.5d0*c(j:,j)
      do k = 1, size(a,2)
        do i = j, size(c,1)
          c(i,j) = c(i,j) + a(i,k)*b(j,k) + b(i,k)*a(j,k)
        end do
      end do
    end do
  end subroutine
end module rank_two_update_m
