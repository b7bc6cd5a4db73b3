! Red-black relaxation in a plane, by a test of parity.
!@ family stencil
!@ sizes 90 1500
!@ real(8) :: u(n,n), f(n,n)
!@ call chequer_sweep(u, f)
module chequer_sweep_m
  implicit none
contains
  subroutine chequer_sweep(u, f)
    real(8), intent(inout) :: u(:,:)
    real(8), intent(in) :: f(:,:)
    integer :: i, j, colour
    do colour = 0, 1
      do j = 2, size(u,2) - 1
        do i = 2, size(u,1) - 1
          if (mod(i + j, 2) == colour) u(i,j) = 0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1) - f(i,j))
        end do
      end do
    end do
  end subroutine
end module chequer_sweep_m
