program main
  use kernel
  implicit none
  integer :: r(12), i, j
  integer(8) :: w(7), big
  do i = 0, 32, 16
    call bits(-123456789, i, r(:10))
    print '(*(i0,:,1x))', r(:10)
  end do
  do i = -7, 7, 6
    do j = -3, 3, 6
      call signs(i, j, r(:9))
      print '(*(i0,:,1x))', r(:9)
    end do
  end do
  do i = -1, 1
    call model(i*10.25d0, w)
    print '(*(i0,:,1x))', w
  end do
  call complexes((3d0, -4d0), (2., 0.5), r)
  print '(*(i0,:,1x))', r
  big = 2_8**62 + 2_8**61
  print '(*(i0,:,1x))', trips(-big, big - 2_8**61, 2_8**60), trips(big, -big + 2_8**61 + 1, -2_8**60), trips(1_8, 0_8, 2_8)
end program
