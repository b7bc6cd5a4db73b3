! Gauss-Seidel with diagonal neighbours.
!@ family order
!@ sizes 100 1300
!@ real(8) :: u(n,n)
!@ call nine_point_sweep(u)
module nine_point_sweep_m
  implicit none
contains
  subroutine nine_point_sweep(u)
    real(8), intent(inout) :: u(:,:)
    integer :: i, j
    do j = 2, size(u,2) - 1
      do i = 2, size(u,1) - 1
        u(i,j) = (u(i-1,j-1) + u(i,j-1) + u(i+1,j-1) + u(i-1,j) + u(i,j) + u(i+1,j) + u(i-1,j+1) + u(i,j+1) + u(i+1,j+1))/9
      end do
    end do
  end subroutine
end module nine_point_sweep_m
