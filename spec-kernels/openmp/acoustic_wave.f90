! Wave equation with a stencil whose radius is known only at run time. With OpenMP.
!@ family stencil
!@ sizes 29 150
!@ real(4) :: p(-3:n+4,-3:n+4,-3:n+4), q(n,n,n), vel(n,n,n), c(0:4)
!@ call acoustic_wave(4, c, p, vel, q)
module acoustic_wave_m
  implicit none
contains
  subroutine acoustic_wave(radius, c, p, vel, q)
    integer, intent(in) :: radius
    real, intent(in) :: c(0:), p(1-radius:,1-radius:,1-radius:), vel(:,:,:)
    real, intent(inout) :: q(:,:,:)
    real :: lap
    integer :: i, j, k, m
    !$omp parallel do private(lap)
    do k = 1, size(q,3)
      do j = 1, size(q,2)
        do i = 1, size(q,1)
          lap = c(0)*p(i,j,k)
          do m = 1, radius
            lap = lap + c(m)*(p(i+m,j,k) + p(i-m,j,k) + p(i,j+m,k) + p(i,j-m,k) + p(i,j,k+m) + p(i,j,k-m))
          end do
          q(i,j,k) = 2*p(i,j,k) - q(i,j,k) + vel(i,j,k)*lap
        end do
      end do
    end do
  end subroutine
end module acoustic_wave_m
