program main
  use tank
  real(8) :: level(6) = [1.0, 9.0, 2.5, 9.0, 0.5, 9.0]
  integer :: table(2, 3) = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  call fill(level(::2), 0.25d0, 'north', 3, table)
end program
