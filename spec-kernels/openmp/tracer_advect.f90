! Ocean-model tile: lower bounds passed as arguments, automatic scratch planes. With OpenMP.
!@ family index
!@ sizes 27 230
!@ real(8) :: t(-2:n+2,-2:n+2,12), hu(-2:n+2,-2:n+2,12), hv(-2:n+2,-2:n+2,12), area(-2:n+2,-2:n+2), tnew(-2:n+2,-2:n+2,12)
!@ call tracer_advect(-2, -2, 1, n, 1, n, 0.01d0, t, hu, hv, area, tnew)
module tracer_advect_m
  implicit none
contains
  subroutine tracer_advect(lbi, lbj, is, ie, js, je, dt, t, hu, hv, area, tnew)
    integer, intent(in) :: lbi, lbj, is, ie, js, je
    real(8), intent(in) :: dt, t(lbi:,lbj:,:), hu(lbi:,lbj:,:), hv(lbi:,lbj:,:), area(lbi:,lbj:)
    real(8), intent(inout) :: tnew(lbi:,lbj:,:)
    real(8) :: fx(is:ie+1,js:je), fy(is:ie,js:je+1)
    integer :: i, j, k
    !$omp parallel private(fx, fy)
    !$omp do
    do k = 1, size(t,3)
      do j = js, je
        do i = is, ie+1
          fx(i,j) = max(hu(i,j,k), 0d0)*t(i-1,j,k) + min(hu(i,j,k), 0d0)*t(i,j,k)
        end do
      end do
      do j = js, je+1
        do i = is, ie
          fy(i,j) = max(hv(i,j,k), 0d0)*t(i,j-1,k) + min(hv(i,j,k), 0d0)*t(i,j,k)
        end do
      end do
      do j = js, je
        do i = is, ie
          tnew(i,j,k) = t(i,j,k) - dt*area(i,j)*(fx(i+1,j) - fx(i,j) + fy(i,j+1) - fy(i,j))
        end do
      end do
    end do
    !$omp end do nowait
    !$omp end parallel
  end subroutine
end module tracer_advect_m
