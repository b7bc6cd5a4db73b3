! Jumps out of a nest, and nests that share lines with other statements.
! nests: 6 of 6
subroutine search(a, n, wanted)
  integer :: n, a(n), wanted, i
  do i = 1, n
    if (a(i) == wanted) goto 20
    if (a(i) > wanted) return
  end do
  print *, 'beyond the end'
  return
20 print *, 'found at', i
end

program jumps
  integer :: a(50), i, round
  print *, 'start'; do i = 1, 50; a(i) = 2 * i; end do; print *, a(50) ! all on one line
  call search(a, 50, 20)
  call search(a, 50, 21)
  call search(a, 50, 200)
  rounds: do round = 1, 9
    print *, round
    do i = 1, 50
      a(i) = a(i) + 1
      if (a(i) == 7 * round) cycle rounds
      if (a(i) > 102) exit rounds
    end do
    print *, 'complete'
  end do rounds
  print *, round, i
30 do i = 1, &
    ! A comment between the lines of a statement.
    & 50
    a(i) = a(i) - 9
  end do
  print *, a(1)
  if (a(1) > -20) goto 30
  !GCC$ unroll 4
  do i = 1, 50
    if (a(i) > 0) then
      if (a(i) > 50) goto 40
      a(i) = 0
40  end if
  end do
  print *, sum(a)
  if (a(1) < 0) then; do i = 1, 50; a(i) = i; end do
  else; print *, 'never'
  end if
  print *, a(50)
end program
