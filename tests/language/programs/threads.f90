! flags: -fopenmp
subroutine spell(lines, n)
  integer :: n, i, j
  character(24) :: lines(n)
  print *, 'before'
  !$omp parallel do num_threads(4)
  do i = 1, n
    write (lines(i), '(4i6)') (i * j, j = 1, 4)
  end do
  print *, 'after'
end subroutine

program main
  character(24) :: lines(2000), expected
  call spell(lines, 2000)
  do i = 1, 2000
    write (expected, '(4i6)') i, 2 * i, 3 * i, 4 * i
    if (lines(i) /= expected) print *, i, lines(i)
  end do
end program
