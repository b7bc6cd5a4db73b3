program main
  use heat
  implicit none
  real(8) :: table(67, 9), source(67)
  complex(8) :: total
  integer :: i
  source = [(mod(7*i, 10)/9d0, i = 1, 67)]
  table = reshape([(1d0/i, i = 1, size(table))], shape(table))
  call rows(table)
  do i = 1, 9
    total = step(table(:, i), source, 67 - i, 0.7d0, material([1d0, 2d0, 0.3d0, 4d0]), 0.1d0, 0.2d0, 0.3d0, 0.4d0)
    print *, total
  end do
  print *, table, count_down(27)
end program
