program main
  use kernel
  implicit none
  type(table) :: t, copy, second
  integer :: i
  t = staircase(3)
  call shuffle(t, copy)
  second = copy
  copy%rows(1)%v = 0
  print '(*(i0,:,1x))', (second%rows(i)%v, i=1, 3), second%totals(2)%v
  print '(*(i0,:,1x))', t%rows(1)%v, t%rows(3)%v, t%rows(4)%v, t%totals(1)%v, merge(1, 0, allocated(t%rows(2)%v))
  deallocate (t%rows, copy%rows)
  print '(*(i0,:,1x))', listed(5), swapped(4)
end program
