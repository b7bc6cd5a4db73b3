! A table of partial sums in both directions, as for box filters.
!@ family order
!@ sizes 45 512
!@ real(4) :: image(n,n), table(n,n)
!@ call running_totals(image, table)
module running_totals_m
  implicit none
contains
  subroutine running_totals(image, table)
    real, intent(in) :: image(:,:)
    real, intent(out) :: table(:,:)
    integer :: i, j
    do j = 1, size(image,2)
      table(1,j) = image(1,j)
      do i = 2, size(image,1)
        table(i,j) = table(i-1,j) + image(i,j)
      end do
    end do
    do j = 2, size(image,2)
      table(:,j) = table(:,j) + table(:,j-1)
    end do
  end subroutine
end module running_totals_m
