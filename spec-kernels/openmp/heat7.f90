! Seven-point diffusion step. With OpenMP.
!@ family stencil
!@ sizes 31 170
!@ real(8) :: u(n,n,n), v(n,n,n)
!@ call heat7(u, v, 0.1d0)
module heat7_m
  implicit none
contains
  subroutine heat7(u, v, r)
    real(8), intent(in) :: u(:,:,:), r
    real(8), intent(inout) :: v(:,:,:)
    integer :: i, j, k
    !$omp parallel do collapse(2)
    do k = 2, size(u,3)-1
      do j = 2, size(u,2)-1
        do i = 2, size(u,1)-1
          v(i,j,k) = (1 - 6*r)*u(i,j,k) + r*(u(i-1,j,k) + u(i+1,j,k) + u(i,j-1,k) + u(i,j+1,k) + u(i,j,k-1) + u(i,j,k+1))
        end do
      end do
    end do
  end subroutine
end module heat7_m
