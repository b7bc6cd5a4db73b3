module extremes
  intrinsic max
end module

program main
  use extremes, only: min => max
  integer :: i, best
  best = 0
  !$omp parallel do reduction(min: best) num_threads(2)
  do i = 1, 100
    best = min(best, i)
  end do
  if (best /= 100) error stop 1
end program
