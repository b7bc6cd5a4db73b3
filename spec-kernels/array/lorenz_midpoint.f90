! Midpoint step of an ensemble of Lorenz-96 models, whose tendency is an array-valued function of sections.
!@ family array
!@ sizes 20 20000
!@ real(8) :: state(40,n), next(40,n)
!@ call lorenz_midpoint(state, 8d0, 0.01d0, next)
module lorenz_midpoint_m
  implicit none
contains
  subroutine lorenz_midpoint(state, forcing, dt, next)
    real(8), intent(in) :: state(:,:), forcing, dt
    real(8), intent(out) :: next(:,:)
    integer :: member
    do member = 1, size(state,2)
      next(:,member) = state(:,member) + 0.5d0*dt*tendency(state(:,member), forcing)
      next(:,member) = state(:,member) + dt*tendency(next(:,member), forcing)
    end do
  end subroutine
  pure function tendency(x, forcing)
    real(8), intent(in) :: x(:), forcing
    real(8) :: tendency(size(x)), ring(-1:size(x)+1)
    integer :: m
    m = size(x)
    ring = [x(m-1:m), x, x(1)]
    tendency = (ring(2:m+1) - ring(-1:m-2))*ring(0:m-1) - x + forcing
  end function
end module lorenz_midpoint_m
