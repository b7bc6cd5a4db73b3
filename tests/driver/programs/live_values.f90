! Counters and temporaries keep their values wherever the code around a nest reads them.
! nests: 8 of 8
program live_values
  implicit none
  integer :: i, j, k, pass, last, seed, shown
  real :: a(40, 30), t, carried(20), scratch(20)
  namelist /state/ shown

  do j = 1, 30
    do i = 1, 40
      t = i - j
      a(i, j) = t * t
    end do
  end do
  print *, i, j, t

  seed = 3
  do i = 1, 40
    seed = mod(seed * 7, 101)
    if (a(i, 2) > 100) last = i
    a(i, 1) = seed
  end do
  print *, last, (a(k, 1), k = 38, 40)

  do pass = 1, 3
    print *, pass
    do i = 1, 20
      if (pass > 1) a(i, 3) = carried(i)
      carried(i) = pass * i
    end do
  end do
  print *, a(20, 3)

  k = 0
10 print *, 'round', k
  do i = 1, 40
    k = k + 1
  end do
  write (*, *)
  if (a(1, 4) < 11) then
    a(1, 4) = a(1, 4) + 1
    goto 10
  end if

  do i = 1, 20
    scratch(i) = i
  end do
  print *, 'masked'
  where (a(1:20, 1) > 50) scratch = 0
  do i = 1, 20
    a(i, 5) = sum(scratch(1:i))
  end do
  print *, a(20, 5)

  do shown = 1, 20
    a(shown, 6) = 0
  end do
  write (*, nml=state)

  do j = 1, 25
    a(j, 7) = j
  end do
  call show()
contains
  subroutine show()
    print *, j, a(25, 7)
  end subroutine
end program
