! Red-black over-relaxation in three dimensions: every other point of each row.
!@ family stencil
!@ sizes 28 150
!@ real(8) :: phi(0:n+1,0:n+1,0:n+1), rho(n,n,n)
!@ call red_black_relax(n, 1.3d0, rho, phi)
module red_black_relax_m
  implicit none
contains
  subroutine red_black_relax(n, omega, rho, phi)
    integer, intent(in) :: n
    double precision, intent(in) :: omega, rho(n,n,n)
    double precision, intent(inout) :: phi(0:n+1,0:n+1,0:n+1)
    double precision, parameter :: sixth = 1d0/6
    double precision :: residual
    integer :: colour, i, j, k
    do colour = 0, 1
      do k = 1, n
        do j = 1, n
          do i = 1 + mod(j + k + colour, 2), n, 2
            residual = phi(i-1,j,k) + phi(i+1,j,k) + phi(i,j-1,k) + phi(i,j+1,k) + phi(i,j,k-1) + phi(i,j,k+1) &
                       - 6*phi(i,j,k) + rho(i,j,k)
            phi(i,j,k) = phi(i,j,k) + omega*sixth*residual
          end do
        end do
      end do
    end do
  end subroutine
end module red_black_relax_m
