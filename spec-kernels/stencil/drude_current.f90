! The electric field and polarization current of a metal, in single precision.
!@ family stencil
!@ sizes 17 128
!@ real(4) :: ez(n,n,n), jz(n,n,n), hx(n,n,n), hy(n,n,n), plasma(n,n,n)
!@ call drude_current(n, hx, hy, plasma, ez, jz)
module drude_current_m
  implicit none
contains
  subroutine drude_current(n, hx, hy, plasma, ez, jz)
    integer, intent(in) :: n
    real, intent(in), dimension(n,n,n) :: hx, hy, plasma
    real, intent(inout), dimension(n,n,n) :: ez, jz
    real, allocatable :: old(:,:,:)
    old = ez
    ez(2:,2:,:) = 0.9*ez(2:,2:,:) + 0.1*(hy(2:,2:,:) - hy(:n-1,2:,:) - hx(2:,2:,:) + hx(2:,:n-1,:) - jz(2:,2:,:))
    where (plasma > 0.8) jz = 0.8*jz + 0.05*plasma*(ez + old)
  end subroutine
end module drude_current_m
