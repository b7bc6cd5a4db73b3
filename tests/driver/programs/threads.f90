! Whole parallel regions, and nests inside regions that stay with the host.
! nests: 4 of 4
! flags: -fopenmp
module scratch
  integer :: row(40)
end module

program threads
  use scratch
  implicit none
  integer :: a(40, 200), i, j, total
  character(8) :: text

  !$omp parallel do num_threads(3)
  do j = 1, 200
    do i = 1, 40
      a(i, j) = i * j
    end do
  end do
  !$omp end parallel do
  print *, a(40, 200)

  total = 0
  !$omp parallel do num_threads(3) private(text, row) reduction(+:total)
  do j = 1, 200
    write (text, '(i0)') j
    do i = 1, 40
      row(i) = a(i, j) + len_trim(text)
    end do
    write (text, '(i0)') row(1)
    do i = 1, 40
      total = total + row(i)
    end do
  end do
  print *, total

  !$omp simd
  do i = 1, 40
    a(i, 1) = a(i, 2) + 1
  end do
  !$omp end simd
  print *, a(40, 1)
end program
