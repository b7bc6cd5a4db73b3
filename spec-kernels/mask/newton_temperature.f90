! Inverts an equation of state by Newton's method; each cell takes its own number of steps.
!@ family mask
!@ sizes 700 200000
!@ real(8) :: energy(n), rho(n), temperature(n)
!@ setup energy = 3*energy**4
!@ call newton_temperature(rho, energy, temperature)
module newton_temperature_m
  implicit none
  real(8), parameter :: heat_capacity = 1.5d0, radiation = 0.7d0, tolerance = 1d-10
contains
  subroutine newton_temperature(rho, energy, temperature)
    real(8), intent(in) :: rho(:), energy(:)
    real(8), intent(out) :: temperature(:)
    real(8) :: t, change
    integer :: cell, steps
    do cell = 1, size(rho)
      t = energy(cell)/(heat_capacity*rho(cell))
      change = t
      steps = 0
      do while (abs(change) > tolerance*t .and. steps < 50)
        change = (heat_capacity*rho(cell)*t + radiation*t**4 - energy(cell)) &
                 /(heat_capacity*rho(cell) + 4*radiation*t**3)
        t = t - change
        steps = steps + 1
      end do
      temperature(cell) = t
    end do
  end subroutine
end module newton_temperature_m
