! Advances complex Fourier modes by an integrating factor and an Adams-Bashforth step.
!@ family stream
!@ sizes 500 1300000
!@ complex(8) :: mode(n), factor(n), tendency(n), previous(n)
!@ real(8) :: wavenumber(n)
!@ setup factor = 0.6d0*factor
!@ call spectral_step(0.01d0, wavenumber, factor, tendency, previous, mode)
module spectral_step_m
  implicit none
  complex(8), parameter :: imaginary = (0d0, 1d0)
contains
  subroutine spectral_step(dt, wavenumber, factor, tendency, previous, mode)
    real(8), intent(in) :: dt, wavenumber(:)
    complex(8), intent(in) :: factor(:), tendency(:)
    complex(8), intent(inout) :: previous(:), mode(:)
    complex(8) :: now
    integer :: m
    do m = 1, size(mode)
      now = imaginary*wavenumber(m)*tendency(m)
      mode(m) = factor(m)*(mode(m) + dt*(1.5d0*now - 0.5d0*factor(m)*previous(m)))
      previous(m) = now
    end do
  end subroutine
end module spectral_step_m
