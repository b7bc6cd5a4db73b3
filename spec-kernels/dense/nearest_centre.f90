! Each point is given to the nearest of 20 centres.
!@ family dense
!@ sizes 300 40000
!@ real(4) :: x(12,n), centre(12,20)
!@ integer :: owner(n)
!@ call nearest_centre(x, centre, owner)
module nearest_centre_m
  implicit none
contains
  subroutine nearest_centre(x, centre, owner)
    real, intent(in) :: x(:,:), centre(:,:)
    integer, intent(out) :: owner(:)
    real :: best, d
    integer :: i, c, k
    do i = 1, size(x,2)
      best = huge(best)
      do c = 1, size(centre,2)
        d = 0
        do k = 1, size(x,1)
          d = d + (x(k,i) - centre(k,c))**2
        end do
        if (d < best) then
          best = d
          owner(i) = c
        end if
      end do
    end do
  end subroutine
end module nearest_centre_m
