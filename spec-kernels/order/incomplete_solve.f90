! Forward and backward substitution with a seven-point incomplete factor.
!@ family order
!@ sizes 24 130
!@ real(8) :: r(n,n,n), d(n,n,n), c(n,n,n), z(0:n+1,0:n+1,0:n+1)
!@ setup c = 0.1d0*c
!@ call incomplete_solve(n, r, d, c, z)
module incomplete_solve_m
  implicit none
contains
  subroutine incomplete_solve(n, r, d, c, z)
    integer, intent(in) :: n
    real(8), intent(in), dimension(n,n,n) :: r, d, c
    real(8), intent(inout) :: z(0:n+1,0:n+1,0:n+1)
    integer :: i, j, k
    do k = 1, n
      do j = 1, n
        do i = 1, n
          z(i,j,k) = (r(i,j,k) - c(i,j,k)*z(i-1,j,k) - c(i,j,k)*z(i,j-1,k) - c(i,j,k)*z(i,j,k-1))*d(i,j,k)
        end do
      end do
    end do
    do k = n, 1, -1
      do j = n, 1, -1
        do i = n, 1, -1
          z(i,j,k) = z(i,j,k) - d(i,j,k)*c(i,j,k)*(z(i+1,j,k) + z(i,j+1,k) + z(i,j,k+1))
        end do
      end do
    end do
  end subroutine
end module incomplete_solve_m
