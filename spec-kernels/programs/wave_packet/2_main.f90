! A cloud of cold atoms swings in a trap.
program wave_packet
  use quantum
  implicit none
  integer, parameter :: n = 128
  real(dp) :: x(n), k(n), potential(n,n)
  complex(dp) :: psi(n,n), drift(n,n)
  integer :: i, j
  call prepare(n)
  x = [(20.0_dp*(i - n/2)/n, i = 1, n)]
  k = [(2*pi/20*(modulo(i + n/2, n) - n/2), i = 0, n - 1)]
  do j = 1, n
    potential(:,j) = (x**2 + 1.3_dp*x(j)**2)/2
    psi(:,j) = exp(-((x - 2)**2 + x(j)**2)/2)
    drift(:,j) = exp(cmplx(0, 0.002_dp*(k**2 + k(j)**2)/2, dp))
  end do
  do i = 1, 800
    call step(psi, potential, drift, 3.0_dp, 0.002_dp)
  end do
  print *, 'check norm', sum(abs(psi)**2)
  print *, 'check trap', sum(potential*abs(psi)**2)
end program
