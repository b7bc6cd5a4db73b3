! One step that makes a level set a distance again, with upwind differences chosen by its sign.
!@ family mask
!@ sizes 45 1024
!@ real(8) :: phi(n,n), next(n,n)
!@ setup phi = phi - 1
!@ call level_set_distance(phi, next)
module level_set_distance_m
  implicit none
contains
  subroutine level_set_distance(phi, next)
    real(8), intent(in) :: phi(:,:)
    real(8), intent(inout) :: next(:,:)
    real(8) :: a, b, c, d, slope
    integer :: i, j
    do j = 2, size(phi, 2) - 1
      do i = 2, size(phi, 1) - 1
        a = phi(i,j) - phi(i-1,j)
        b = phi(i+1,j) - phi(i,j)
        c = phi(i,j) - phi(i,j-1)
        d = phi(i,j+1) - phi(i,j)
        if (phi(i,j) > 0) then
          slope = sqrt(max(max(a, 0d0)**2, min(b, 0d0)**2) + max(max(c, 0d0)**2, min(d, 0d0)**2))
        else if (phi(i,j) < 0) then
          slope = sqrt(max(min(a, 0d0)**2, max(b, 0d0)**2) + max(min(c, 0d0)**2, max(d, 0d0)**2))
        else
          slope = 1
        end if
        next(i,j) = phi(i,j) - sign(0.3d0, phi(i,j))*(slope - 1)
      end do
    end do
  end subroutine
end module level_set_distance_m
