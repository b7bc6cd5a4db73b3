! Weighted 27-point average, written with loops over the offsets. With OpenMP.
!@ family stencil
!@ sizes 26 140
!@ real(8) :: u(0:n+1,0:n+1,0:n+1), v(n,n,n), w(3,3,3)
!@ call smooth27(u, w, v)
module smooth27_m
  implicit none
contains
  subroutine smooth27(u, w, v)
    real(8), intent(in) :: u(0:,0:,0:), w(-1:1,-1:1,-1:1)
    real(8), intent(out) :: v(:,:,:)
    integer :: i, j, k, di, dj, dk
    !$omp parallel do
    do k = 1, size(v,3)
      do j = 1, size(v,2)
        do i = 1, size(v,1)
          v(i,j,k) = 0
          do dk = -1, 1
            do dj = -1, 1
              do di = -1, 1
                v(i,j,k) = v(i,j,k) + w(di,dj,dk)*u(i+di,j+dj,k+dk)
              end do
            end do
          end do
        end do
      end do
    end do
  end subroutine
end module smooth27_m
