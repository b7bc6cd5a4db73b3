! Smagorinsky's viscosity from a table of the nine velocity gradients.
!@ family stencil
!@ sizes 17 128
!@ real(8) :: vel(n,n,n,3), nu(n,n,n)
!@ call strain_viscosity(n, vel, nu)
module strain_viscosity_m
  implicit none
contains
  subroutine strain_viscosity(n, vel, nu)
    integer, intent(in) :: n
    real(8), intent(in) :: vel(n,n,n,3)
    real(8), intent(inout) :: nu(n,n,n)
    real(8) :: gradient(3,3), strain(3,3)
    integer :: i, j, k
    do k = 2, n-1
      do j = 2, n-1
        do i = 2, n-1
          gradient(:,1) = vel(i+1,j,k,:) - vel(i-1,j,k,:)
          gradient(:,2) = vel(i,j+1,k,:) - vel(i,j-1,k,:)
          gradient(:,3) = vel(i,j,k+1,:) - vel(i,j,k-1,:)
          strain = 0.25d0*(gradient + transpose(gradient))
          nu(i,j,k) = 0.03d0*sqrt(2*sum(strain*strain))
        end do
      end do
    end do
  end subroutine
end module strain_viscosity_m
