! Dynamic time warping: each cell needs its left, upper and diagonal neighbours.
!@ family order
!@ sizes 100 1500
!@ real(4) :: a(n), b(n), cost(0:n,0:n), distance
!@ call time_warp(a, b, cost, distance)
module time_warp_m
  implicit none
contains
  subroutine time_warp(a, b, cost, distance)
    real, intent(in) :: a(:), b(:)
    real, intent(out) :: cost(0:,0:), distance
    integer :: i, j
    cost(:,0) = 1e4
    cost(0,:) = 1e4
    cost(0,0) = 0
    do i = 1, size(a)
      do j = 1, size(b)
        cost(i,j) = abs(a(i) - b(j)) + min(cost(i-1,j), cost(i,j-1), cost(i-1,j-1))
      end do
    end do
    distance = cost(size(a),size(b))
  end subroutine
end module time_warp_m
