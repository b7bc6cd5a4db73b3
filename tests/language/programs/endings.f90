! runs: 9
subroutine finish(way, a, n)
  integer :: way, n, i
  real :: a(n)
  character(8) :: reason
  reason = 'a reason'
  print *, 'way', way
  select case (way)
  case (1); stop
  case (2); stop 3
  case (3); stop reason(3:)
  case (4); error stop
  case (5); error stop way + 1
  case (6); error stop 'no '//reason, quiet=n > 0
  case (7)
    read (reason, *) &
      i
  case (8)
    open (10, file='missing', status='old')
  end select
  do i = 1, n
    if (a(i) < 0) then
      print *, 'negative at', i, a
      error stop 'negative'
    end if
    a(i) = 2 * a(i)
  end do
end subroutine

program main
  real :: a(40)
  character(8) :: word
  a = 1
  a(35) = -1
  call get_command_argument(1, word)
  read (word, *) way
  call finish(int(way), a, 40)
end program
