! Floyd and Warshall's closure, with the loops in C's order.
!@ family order
!@ sizes 55 330
!@ real(4) :: w(n,n), d(n,n)
!@ setup w = (w - 0.5)**2
!@ call shortest_paths(w, d)
module shortest_paths_m
  implicit none
contains
  subroutine shortest_paths(w, d)
    real, intent(in) :: w(:,:)
    real, intent(out) :: d(:,:)
    integer :: i, j, k
    d = w
    do k = 1, size(d,1)
      do i = 1, size(d,1)
        do j = 1, size(d,1)
          d(i,j) = min(d(i,j), d(i,k) + d(k,j))
        end do
      end do
    end do
  end subroutine
end module shortest_paths_m
