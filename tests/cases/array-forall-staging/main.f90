program main
  use kernel
  implicit none
  integer :: a(4, 4), p(5), q(5), i
  type(cell) :: c(4)
  c%v = [1, 2, 3, 4]
  call defined(c)
  print '(*(i0,:,1x))', c
  a = reshape([(i, i=1, 16)], [4, 4])
  call transposed(a)
  print '(*(i0,:,1x))', a
  call triangular(a)
  print '(*(i0,:,1x))', a
  call masked_rows(a)
  print '(*(i0,:,1x))', a
  p = [2, 3, 5, 1, 4]
  q = p
  call own_subscripts(p, q)
  print '(*(i0,:,1x))', p, q
  q = 0
  call where_then_sum(p, q)
  print '(*(i0,:,1x))', p, q
end program
