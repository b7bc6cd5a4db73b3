! Multigrid interpolation to a grid that is twice as fine.
!@ family index
!@ sizes 12 80
!@ real(8) :: c(0:n,0:n,0:n), f(0:2*n,0:2*n,0:2*n)
!@ call prolong_grid(c, f)
module prolong_grid_m
  implicit none
contains
  subroutine prolong_grid(c, f)
    real(8), intent(in) :: c(0:,0:,0:)
    real(8), intent(inout) :: f(0:,0:,0:)
    integer :: i, j, k
    do k = 0, ubound(c,3)
      do j = 0, ubound(c,2) - 1
        do i = 0, ubound(c,1) - 1
          f(2*i,2*j,2*k) = f(2*i,2*j,2*k) + c(i,j,k)
          f(2*i+1,2*j,2*k) = f(2*i+1,2*j,2*k) + 0.5d0*(c(i,j,k) + c(i+1,j,k))
          f(2*i,2*j+1,2*k) = f(2*i,2*j+1,2*k) + 0.5d0*(c(i,j,k) + c(i,j+1,k))
          f(2*i+1,2*j+1,2*k) = f(2*i+1,2*j+1,2*k) + 0.25d0*(c(i,j,k) + c(i+1,j,k) + c(i,j+1,k) + c(i+1,j+1,k))
        end do
      end do
    end do
  end subroutine
end module prolong_grid_m
