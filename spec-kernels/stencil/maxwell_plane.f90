! The three updates of a two-dimensional FDTD step.
!@ family stencil
!@ sizes 60 1100
!@ real(8) :: ex(n,n), ey(n,n), hz(n,n)
!@ call maxwell_plane(n, ex, ey, hz)
module maxwell_plane_m
  implicit none
contains
  subroutine maxwell_plane(n, ex, ey, hz)
    integer, intent(in) :: n
    real(8), intent(inout), dimension(n,n) :: ex, ey, hz
    integer :: i, j
    do j = 2, n
      do i = 1, n
        ey(i,j) = ey(i,j) - 0.5d0*(hz(i,j) - hz(i,j-1))
      end do
    end do
    do j = 1, n
      do i = 2, n
        ex(i,j) = ex(i,j) - 0.5d0*(hz(i,j) - hz(i-1,j))
      end do
    end do
    do j = 1, n - 1
      do i = 1, n - 1
        hz(i,j) = hz(i,j) - 0.7d0*(ex(i+1,j) - ex(i,j) + ey(i,j+1) - ey(i,j))
      end do
    end do
  end subroutine
end module maxwell_plane_m
