! Several Jacobi steps with a copy back and the largest change.
!@ family stencil
!@ sizes 60 1200
!@ real(8) :: u0(n,n), u(n,n), v(n,n)
!@ real(8) :: change
!@ call jacobi_steps(u0, u, v, change)
module jacobi_steps_m
  implicit none
contains
  subroutine jacobi_steps(u0, u, v, change)
    real(8), intent(in) :: u0(:,:)
    real(8), intent(inout) :: u(:,:), v(:,:)
    real(8), intent(out) :: change
    integer :: i, j, step, n
    n = size(u,1)
    u = u0
    do step = 1, 4
      change = 0
      do j = 2, n - 1
        do i = 2, n - 1
          v(i,j) = 0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
          change = max(change, abs(v(i,j) - u(i,j)))
        end do
      end do
      u(2:n-1,2:n-1) = v(2:n-1,2:n-1)
    end do
  end subroutine
end module jacobi_steps_m
