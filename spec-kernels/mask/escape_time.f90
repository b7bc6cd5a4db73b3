! Iterations of a map until it leaves a disc.
!@ family mask
!@ sizes 40 400
!@ real(8) :: x(n), y(n)
!@ integer :: steps(n,n)
!@ setup do i = 1, n; x(i) = -2 + 2.5d0*i/n; y(i) = 1.2d0*i/n; end do
!@ call escape_time(x, y, steps)
module escape_time_m
  implicit none
contains
  subroutine escape_time(x, y, steps)
    real(8), intent(in) :: x(:), y(:)
    integer, intent(out) :: steps(:,:)
    complex(8) :: z
    integer :: i, j, k
    do j = 1, size(y)
      do i = 1, size(x)
        z = 0
        do k = 1, 24
          z = z*z + cmplx(x(i), y(j), 8)
          if (real(z)**2 + aimag(z)**2 > 4) exit
        end do
        steps(i,j) = k
      end do
    end do
  end subroutine
end module escape_time_m
