program main
  implicit none
  character(12) :: first, second
  first = 'abcd'
  second = 'efgh'
  call both(first, second)
  print '(a)', first, second
end program
