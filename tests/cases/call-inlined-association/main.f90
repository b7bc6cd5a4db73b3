program main
  use kernel
  implicit none
  integer :: a(4, 4), k, r(5)
  a = 1
  k = 2
  call sequences(a, k)
  print '(*(i0,:,1x))', a, k
  call strided(a)
  print '(*(i0,:,1x))', a
  call optionals(r)
  print '(*(i0,:,1x))', r
  call optionals(r, 3)
  print '(*(i0,:,1x))', r
  call hosted(6, r(:2))
  print '(*(i0,:,1x))', r(:2), leaves_blocks(9)
end program
