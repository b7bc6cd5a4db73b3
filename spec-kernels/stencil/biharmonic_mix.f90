! The Laplacian of a Laplacian, through a scratch volume.
!@ family stencil
!@ sizes 24 180
!@ real(8) :: u(n,n,20), v(n,n,20)
!@ call biharmonic_mix(u, v)
module biharmonic_mix_m
  implicit none
contains
  subroutine biharmonic_mix(u, v)
    real(8), intent(in) :: u(:,:,:)
    real(8), intent(inout) :: v(:,:,:)
    real(8), allocatable :: lap(:,:,:)
    integer :: i, j, k, n
    n = size(u,1)
    allocate(lap(n,n,size(u,3)))
    do concurrent (k = 1:size(u,3), j = 2:n-1, i = 2:n-1)
      lap(i,j,k) = u(i-1,j,k) + u(i+1,j,k) + u(i,j-1,k) + u(i,j+1,k) - 4*u(i,j,k)
    end do
    do concurrent (k = 1:size(u,3), j = 3:n-2, i = 3:n-2)
      v(i,j,k) = u(i,j,k) - 0.01d0*(lap(i-1,j,k) + lap(i+1,j,k) + lap(i,j-1,k) + lap(i,j+1,k) - 4*lap(i,j,k))
    end do
  end subroutine
end module biharmonic_mix_m
