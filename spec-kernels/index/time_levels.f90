! A leapfrog step between time levels that are slices of one array.
!@ family index
!@ sizes 20 110
!@ real(8) :: u(0:n+1,0:n+1,0:n+1,3), c(n,n,n)
!@ call time_levels(n, 1, 2, 3, c, u)
module time_levels_m
  implicit none
contains
  subroutine time_levels(n, old, now, new, c, u)
    integer, intent(in) :: n, old, now, new
    real(8), intent(in) :: c(n,n,n)
    real(8), intent(inout) :: u(0:n+1,0:n+1,0:n+1,3)
    integer :: i, j, k
    do k = 1, n
      do j = 1, n
        do i = 1, n
          u(i,j,k,new) = 2*u(i,j,k,now) - u(i,j,k,old) + c(i,j,k)*(u(i-1,j,k,now) + u(i+1,j,k,now) &
              + u(i,j-1,k,now) + u(i,j+1,k,now) + u(i,j,k-1,now) + u(i,j,k+1,now) - 6*u(i,j,k,now))
        end do
      end do
    end do
  end subroutine
end module time_levels_m
