! Diffusion of five conserved variables that lie side by side.
!@ family stencil
!@ sizes 14 75
!@ real(8) :: u(5,n,n,n), nu(n,n,n), rhs(5,n,n,n)
!@ call conserved_viscous(n, u, nu, rhs)
module conserved_viscous_m
  implicit none
contains
  subroutine conserved_viscous(n, u, nu, rhs)
    integer, intent(in) :: n
    real(8), intent(in) :: u(5,n,n,n), nu(n,n,n)
    real(8), intent(inout) :: rhs(5,n,n,n)
    integer :: i, j, k, m
    do k = 2, n - 1
      do j = 2, n - 1
        do i = 2, n - 1
          do m = 1, 5
            rhs(m,i,j,k) = nu(i,j,k)*(u(m,i-1,j,k) + u(m,i+1,j,k) + u(m,i,j-1,k) + u(m,i,j+1,k) &
                + u(m,i,j,k-1) + u(m,i,j,k+1) - 6*u(m,i,j,k))
          end do
        end do
      end do
    end do
  end subroutine
end module conserved_viscous_m
