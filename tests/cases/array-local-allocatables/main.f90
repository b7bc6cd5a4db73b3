program main
  use kernel
  implicit none
  integer :: r(12), i
  type(body) :: bodies(3)
  call reshaping([(i*i, i=1, 6)], r)
  print '(*(i0,:,1x))', r
  bodies = [(body([1, 2, 3]*i, i, [4, 5, 6]*i), i=1, 3)]
  call drift(bodies, 1, 2)
  call drift(bodies, 3, 3)
  print '(*(i0,:,1x))', bodies
end program
