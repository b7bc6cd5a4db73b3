program main
  implicit none
  integer :: i
  real(8) :: bins(3) = 0
  call deposit(bins, [(1 + mod(i, 3), i = 1, 96)], [(real(i*i, 8), i = 1, 96)], 96)
  print '(3i4)', nint(bins)
end program
