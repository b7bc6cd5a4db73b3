function host_crowded(i1, i2, i3, i4, c, i5, i6, d, l) bind(c)
  use kernel, only: couple, large, c_int
  implicit none
  integer(c_int), value :: i1, i2, i3, i4, i5, i6
  type(couple), value :: c, d
  type(large), value :: l
  type(large) :: host_crowded
  l%v = 1000*l%v + [integer(8) :: i1 + i2 + i3 + i4, 10*c%a + c%b, 10*i5 + i6, d%a, d%b]
  host_crowded = l
end function

program main
  use kernel
  implicit none
  type(triple) :: t
  integer(c_long) :: r(10)
  integer, target :: k(6) = [1, 2, 3, 4, 5, 6]
  t = crowded(1d0, 2d0, 3d0, 4d0, 5d0, 6d0, 7d0, (8d0, 9d0), triple([100, 200, 300]), 2d0)
  print '(*(i0,:,1x))', nint(t%v)
  call ask_host(r)
  print '(*(i0,:,1x))', r
  call through_address(c_loc(k), 3)
  print '(*(i0,:,1x))', k
end program
