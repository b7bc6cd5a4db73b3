! Full-weighting restriction of a multigrid solver, through two scratch rows.
!@ family solver
!@ sizes 15 90
!@ real(8) :: fine(2*n+1,2*n+1,2*n+1), coarse(n,n,n)
!@ call restrict_grid(n, fine, coarse)
module restrict_grid_m
  implicit none
contains
  subroutine restrict_grid(n, fine, coarse)
    integer, intent(in) :: n
    real(8), intent(in) :: fine(2*n+1,2*n+1,2*n+1)
    real(8), intent(out) :: coarse(n,n,n)
    real(8) :: faces(2*n+1), corners(2*n+1)
    integer :: i, j, k, ci, cj, ck
    do ck = 1, n
      k = 2*ck
      do cj = 1, n
        j = 2*cj
        do i = 1, 2*n + 1
          faces(i) = fine(i,j-1,k) + fine(i,j+1,k) + fine(i,j,k-1) + fine(i,j,k+1)
          corners(i) = fine(i,j-1,k-1) + fine(i,j+1,k-1) + fine(i,j-1,k+1) + fine(i,j+1,k+1)
        end do
        do ci = 1, n
          i = 2*ci
          coarse(ci,cj,ck) = (8*fine(i,j,k) + 4*(fine(i-1,j,k) + fine(i+1,j,k) + faces(i)) &
                              + 2*(faces(i-1) + faces(i+1) + corners(i)) + corners(i-1) + corners(i+1))/64
        end do
      end do
    end do
  end subroutine
end module restrict_grid_m
