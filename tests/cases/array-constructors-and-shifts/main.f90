program main
  use kernel
  implicit none
  integer :: a(3, 4), r(3, 4, 6), u(7), i, by, dim
  real(8) :: x(150, 2)
  print '(*(i0,:,1x))', ragged(0), ragged(4)
  a = reshape([(mod(7*i, 13), i=1, 12)], [3, 4])
  do dim = 1, 2
    do by = -5, 4, 3
      call shifts(a, by, dim, r)
      print '(*(i0,:,1x))', r
    end do
    call reshaped([(i, i=1, 9)], [dim, 3 - dim], a, u(:6))
    print '(*(i0,:,1x))', a, u(:6)
  end do
  x = reshape([(i, i=1, 300)], [150, 2])
  call searches(x, 299.5d0, u)
  print '(*(i0,:,1x))', u
  call searches(x, 301d0, u, x < 4)
  print '(*(i0,:,1x))', u
end program
