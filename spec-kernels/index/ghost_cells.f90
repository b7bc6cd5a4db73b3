! Periodic ghost layers on all six faces.
!@ family index
!@ sizes 24 150
!@ real(8) :: u(-1:n+2,-1:n+2,-1:n+2)
!@ call ghost_cells(n, 2, u)
module ghost_cells_m
  implicit none
contains
  subroutine ghost_cells(n, g, u)
    integer, intent(in) :: n, g
    real(8), intent(inout) :: u(1-g:n+g,1-g:n+g,1-g:n+g)
    u(1-g:0,:,:) = u(n-g+1:n,:,:)
    u(n+1:n+g,:,:) = u(1:g,:,:)
    u(:,1-g:0,:) = u(:,n-g+1:n,:)
    u(:,n+1:n+g,:) = u(:,1:g,:)
    u(:,:,1-g:0) = u(:,:,n-g+1:n)
    u(:,:,n+1:n+g) = u(:,:,1:g)
  end subroutine
end module ghost_cells_m
