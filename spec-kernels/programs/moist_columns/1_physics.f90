! The physics of one column of air, written as a scientist would: a routine for each process, on assumed-shape arrays.
module physics
  implicit none
  private
  public :: dp, step_column, saturation
  integer, parameter :: dp = kind(1d0)
  real(dp), parameter :: latent = 2490, gravity = 9.81_dp, stefan = 5.67e-8_dp
contains
  elemental real(dp) function saturation(t, p)
    real(dp), intent(in) :: t, p
    saturation = 380/p*exp(17.27_dp*(t - 273.15_dp)/(t - 35.86_dp))
  end function

  subroutine step_column(t, q, u, p, ground, dt, rain)
    real(dp), intent(inout) :: t(:), q(:), u(:), rain
    real(dp), intent(in) :: p(:), ground, dt
    real(dp) :: mixing(size(t))
    call radiate(t, q, ground, dt)
    call find_mixing(t, u, dt, mixing)
    call diffuse(t, mixing, ground)
    call diffuse(q, mixing, 0.9_dp*saturation(ground, p(1)))
    call diffuse(u, mixing, 0.0_dp)
    call condense(t, q, p, rain)
  end subroutine

  ! Grey radiation: one beam up and one down.
  subroutine radiate(t, q, ground, dt)
    real(dp), intent(inout) :: t(:)
    real(dp), intent(in) :: q(:), ground, dt
    real(dp) :: passed(size(t)), glow(size(t)), net(0:size(t)), beam
    integer :: k, top
    top = size(t)
    passed = 1/(1 + 0.02_dp + 9*q)
    glow = stefan*t**4*(1 - passed)
    beam = stefan*ground**4
    net(0) = beam
    do k = 1, top
      beam = beam*passed(k) + glow(k)
      net(k) = beam
    end do
    beam = 0
    do k = top, 1, -1
      beam = beam*passed(k) + glow(k)
      net(k - 1) = net(k - 1) - beam
    end do
    t = t + 6e-6_dp*dt*(net(:top - 1) - net(1:))
  end subroutine

  ! Turbulence from the ground up, which dies away in stable air.
  subroutine find_mixing(t, u, dt, mixing)
    real(dp), intent(in) :: t(:), u(:), dt
    real(dp), intent(out) :: mixing(:)
    real(dp) :: energy, richardson
    integer :: k
    energy = 1
    mixing(1) = 2e-4_dp*dt
    do k = 2, size(t)
      richardson = gravity*(t(k) - t(k - 1) + 1.6_dp)/(t(k)*(0.01_dp + (u(k) - u(k - 1))**2))
      if (richardson > 0) then
        energy = energy/(1 + 0.05_dp*richardson)
      else
        energy = sqrt(energy**2 - richardson)
      end if
      mixing(k) = 1e-4_dp*dt*(0.01_dp + energy)
    end do
  end subroutine

  ! An implicit step, by elimination.
  subroutine diffuse(x, mixing, below)
    real(dp), intent(inout) :: x(:)
    real(dp), intent(in) :: mixing(:), below
    real(dp) :: share(size(x)), pivot
    integer :: k, top
    top = size(x)
    pivot = 1 + mixing(1) + mixing(2)
    x(1) = (x(1) + mixing(1)*below)/pivot
    do k = 2, top
      share(k) = mixing(k)/pivot
      pivot = 1 + mixing(k)*(1 - share(k)) + mixing(min(k + 1, top))*merge(1, 0, k < top)
      if (pivot <= 0) error stop 'diffusion is singular'
      x(k) = (x(k) + mixing(k)*x(k - 1))/pivot
    end do
    do k = top - 1, 1, -1
      x(k) = x(k) + share(k + 1)*x(k + 1)
    end do
  end subroutine

  ! Vapour above saturation falls, and some of it evaporates into the dry levels below.
  subroutine condense(t, q, p, rain)
    real(dp), intent(inout) :: t(:), q(:), rain
    real(dp), intent(in) :: p(:)
    real(dp) :: falling, most, change
    integer :: k
    falling = 0
    do k = size(t), 1, -1
      most = saturation(t(k), p(k))
      change = (q(k) - most)/(1 + latent*most*4098/(t(k) - 35.86_dp)**2)
      if (change < 0) change = max(0.1_dp*change, -0.2_dp*falling)
      q(k) = q(k) - change
      t(k) = t(k) + latent*change
      falling = falling + change
    end do
    rain = rain + falling
  end subroutine
end module

module atmosphere
  use physics
  implicit none
  integer, parameter :: levels = 50
  ! By level and column.
  real(dp), allocatable :: t(:,:), q(:,:), u(:,:), p(:,:), ground(:), rain(:)
contains
  subroutine start(columns)
    integer, intent(in) :: columns
    integer :: i, k
    allocate (t(levels,columns), q(levels,columns), u(levels,columns), p(levels,columns), ground(columns), rain(columns))
    do i = 1, columns
      ground(i) = 290 + 10*sin(0.37_dp*i)
      do k = 1, levels
        p(k,i) = 1e5_dp*exp(-0.028_dp*k)
        t(k,i) = ground(i) - 1.5_dp*k + 0.4_dp*cos(1.3_dp*k + i)
        u(k,i) = 3*log(1.0_dp + k) + sin(0.2_dp*k*i)
        q(k,i) = (0.9_dp + 0.15_dp*sin(0.5_dp*k + 2*i))*saturation(t(k,i), p(k,i))
      end do
    end do
    rain = 0
  end subroutine

  subroutine step(dt)
    real(dp), intent(in) :: dt
    integer :: i
    do i = 1, size(t, 2)
      call step_column(t(:,i), q(:,i), u(:,i), p(:,i), ground(i), dt, rain(i))
    end do
  end subroutine
end module
