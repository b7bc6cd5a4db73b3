! The monotonic limiter of the piecewise parabolic method.
!@ family mask
!@ sizes 50 900
!@ real(8) :: a(n,n), l(n,n), r(n,n), left(n,n), right(n,n)
!@ call parabolic_limiter(a, l, r, left, right)
module parabolic_limiter_m
  implicit none
contains
  subroutine parabolic_limiter(a, l, r, left, right)
    real(8), intent(in), dimension(:,:) :: a, l, r
    real(8), intent(out), dimension(:,:) :: left, right
    real(8) :: d, m
    integer :: i, j
    do j = 1, size(a,2)
      do i = 1, size(a,1)
        left(i,j) = l(i,j)
        right(i,j) = r(i,j)
        d = r(i,j) - l(i,j)
        m = 6*(a(i,j) - 0.5d0*(l(i,j) + r(i,j)))
        if ((r(i,j) - a(i,j))*(a(i,j) - l(i,j)) <= 0) then
          left(i,j) = a(i,j)
          right(i,j) = a(i,j)
        else if (d*m > d*d) then
          left(i,j) = 3*a(i,j) - 2*r(i,j)
        else if (-d*d > d*m) then
          right(i,j) = 3*a(i,j) - 2*l(i,j)
        end if
      end do
    end do
  end subroutine
end module parabolic_limiter_m
