! A table of partial sums in two directions.
!@ family order
!@ sizes 110 1700
!@ real(8) :: a(n,n), s(0:n,0:n)
!@ call summed_area(a, s)
module summed_area_m
  implicit none
contains
  subroutine summed_area(a, s)
    real(8), intent(in) :: a(:,:)
    real(8), intent(out) :: s(0:,0:)
    integer :: i, j
    s(0,:) = 0
    s(:,0) = 0
    do i = 1, size(a,1)
      do j = 1, size(a,2)
        s(i,j) = a(i,j) + s(i-1,j) + s(i,j-1) - s(i-1,j-1)
      end do
    end do
  end subroutine
end module summed_area_m
