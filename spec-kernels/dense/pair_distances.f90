! Distances between all pairs of points in 40 dimensions, mirrored.
!@ family dense
!@ sizes 60 900
!@ real(4) :: x(40,n), d(n,n)
!@ call pair_distances(x, d)
module pair_distances_m
  implicit none
contains
  subroutine pair_distances(x, d)
    real, intent(in) :: x(:,:)
    real, intent(out) :: d(:,:)
    integer :: i, j
    do j = 1, size(x,2)
      d(j,j) = 0
      do i = j + 1, size(x,2)
        d(i,j) = sqrt(sum((x(:,i) - x(:,j))**2))
        d(j,i) = d(i,j)
      end do
    end do
  end subroutine
end module pair_distances_m
