! Forward and backward sweeps along the first dimension of a cube whose edge is a power of two.
!@ family order
!@ sizes 17 128
!@ real(8) :: lower(n,n,n), x(n,n,n), rhs(n,n,n)
!@ setup lower = 0.3d0*lower
!@ call cube_lines(n, lower, rhs, x)
module cube_lines_m
  implicit none
contains
  subroutine cube_lines(n, lower, rhs, x)
    integer, intent(in) :: n
    real(8), intent(in) :: lower(n,n,n), rhs(n,n,n)
    real(8), intent(out) :: x(n,n,n)
    integer :: i, j, k
    do k = 1, n
      do j = 1, n
        x(1,j,k) = rhs(1,j,k)
        do i = 2, n
          x(i,j,k) = rhs(i,j,k) - lower(i,j,k)*x(i-1,j,k)
        end do
        do i = n-1, 1, -1
          x(i,j,k) = x(i,j,k) - lower(i,j,k)*x(i+1,j,k)
        end do
      end do
    end do
  end subroutine
end module cube_lines_m
