program main
  use facade
  implicit none
  real(dp) :: r(35)
  first = 1
  second = [10, 20]
  allocate(table(-1:1,2))
  table = reshape([1, 2, 3, 4, 5, 6], [3, 2])
  call user(r)
  print '(es26.17e3)', r
end program
