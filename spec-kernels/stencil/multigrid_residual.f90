! The residual of a 27-point operator, with partial sums in scratch rows.
!@ family stencil
!@ sizes 26 150
!@ real(8) :: u(n,n,n), v(n,n,n), r(n,n,n), a(0:3)
!@ call multigrid_residual(n, a, u, v, r)
module multigrid_residual_m
  implicit none
contains
  subroutine multigrid_residual(n, a, u, v, r)
    integer, intent(in) :: n
    real(8), intent(in) :: a(0:3), u(n,n,n), v(n,n,n)
    real(8), intent(inout) :: r(n,n,n)
    real(8) :: faces(1024), edges(1024)
    integer :: i, j, k
    do k = 2, n - 1
      do j = 2, n - 1
        do i = 1, n
          faces(i) = u(i,j-1,k) + u(i,j+1,k) + u(i,j,k-1) + u(i,j,k+1)
          edges(i) = u(i,j-1,k-1) + u(i,j+1,k-1) + u(i,j-1,k+1) + u(i,j+1,k+1)
        end do
        do i = 2, n - 1
          r(i,j,k) = v(i,j,k) - a(0)*u(i,j,k) - a(2)*(edges(i) + faces(i-1) + faces(i+1)) - a(3)*(edges(i-1) + edges(i+1))
        end do
      end do
    end do
  end subroutine
end module multigrid_residual_m
