! Full weighting on to a grid of half the size, and injection back.
!@ family stencil
!@ sizes 17 257
!@ real(8) :: fine(2*n+1,2*n+1), coarse(n,n), back(2*n+1,2*n+1)
!@ call coarsen_grid(n, fine, coarse, back)
module coarsen_grid_m
  implicit none
contains
  subroutine coarsen_grid(n, fine, coarse, back)
    integer, intent(in) :: n
    real(8), intent(in) :: fine(2*n+1,2*n+1)
    real(8), intent(out) :: coarse(n,n)
    real(8), intent(inout) :: back(2*n+1,2*n+1)
    integer :: i, j
    do j = 1, n
      do i = 1, n
        coarse(i,j) = 0.25d0*fine(2*i,2*j) &
          + 0.125d0*(fine(2*i-1,2*j) + fine(2*i+1,2*j) + fine(2*i,2*j-1) + fine(2*i,2*j+1))
      end do
    end do
    back(2:2*n:2,2:2*n:2) = coarse
  end subroutine
end module coarsen_grid_m
