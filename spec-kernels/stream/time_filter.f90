! Leapfrog step with an Asselin filter, which rotates three time levels of a field.
!@ family stream
!@ sizes 12 230
!@ real(8) :: old(n,n,n/4+3), now(n,n,n/4+3), tendency(n,n,n/4+3), mean(n,n,n/4+3)
!@ call time_filter(old, now, tendency, 0.01d0, 0.1d0, mean)
module time_filter_m
  implicit none
contains
  subroutine time_filter(old, now, tendency, dt, damping, mean)
    real(8), intent(inout), dimension(:,:,:) :: old, now, mean
    real(8), intent(in) :: tendency(:,:,:), dt, damping
    real(8) :: new
    integer :: i, j, k
    do k = 1, size(now,3)
      do j = 1, size(now,2)
        do i = 1, size(now,1)
          new = old(i,j,k) + 2*dt*tendency(i,j,k)
          old(i,j,k) = now(i,j,k) + damping*(old(i,j,k) - 2*now(i,j,k) + new)
          now(i,j,k) = new
          mean(i,j,k) = mean(i,j,k) + dt*new
        end do
      end do
    end do
  end subroutine
end module time_filter_m
