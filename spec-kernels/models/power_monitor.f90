! Running Fourier transform of the fields on a plane of an FDTD grid, for a list of frequencies.
!@ family fdtd
!@ sizes 14 150
!@ real(8) :: ex(0:n+1,0:n,0:3), hy(-1:n+1,-1:n,-1:3)
!@ complex(8) :: phase(24), e_spectrum(24,n,n), h_spectrum(24,n,n)
!@ call power_monitor(2, ex, hy, phase, e_spectrum, h_spectrum)
module power_monitor_m
  implicit none
contains
  subroutine power_monitor(plane, ex, hy, phase, e_spectrum, h_spectrum)
    integer, intent(in) :: plane
    real(8), allocatable, intent(in) :: ex(:,:,:), hy(:,:,:)
    complex(8), allocatable, intent(in) :: phase(:)
    complex(8), allocatable, intent(inout) :: e_spectrum(:,:,:), h_spectrum(:,:,:)
    real(8) :: e, h
    integer :: i, j, f
    do j = lbound(e_spectrum,3), ubound(e_spectrum,3)
      do i = lbound(e_spectrum,2), ubound(e_spectrum,2)
        e = 0.5d0*(ex(i,j,plane) + ex(i,j-1,plane))
        h = 0.25d0*(hy(i,j,plane) + hy(i,j-1,plane) + hy(i,j,plane-1) + hy(i,j-1,plane-1))
        do f = 1, size(phase)
          e_spectrum(f,i,j) = e_spectrum(f,i,j) + e*phase(f)
          h_spectrum(f,i,j) = h_spectrum(f,i,j) + h*conjg(phase(f))
        end do
      end do
    end do
  end subroutine
end module power_monitor_m
