program main
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 22
  real(8), parameter :: half(*) = [0d0, 0.3d0, nearest(0.5d0, -1d0), 0.5d0, 1.5d0, 2.5d0, 8388607.5d0, &
                                   2d0**52 - 0.5d0, 2d0**52 + 1, 1d30, huge(1d0)]
  type(ieee_round_type), parameter :: modes(*) = [ieee_nearest, ieee_down, ieee_up, ieee_to_zero]
  real(8) :: rounded(n)
  integer :: k(n), mode
  integer(8) :: long(n)
  logical :: raised(3)
  do mode = 1, size(modes)
    k = 0
    long = 0
    call ieee_set_rounding_mode(modes(mode))
    call whole(n, [half, -half], rounded, k, long)
    call ieee_set_rounding_mode(ieee_nearest)
    call ieee_get_flag(ieee_usual, raised)
    print *, rounded, k, long, raised
  end do
end program
