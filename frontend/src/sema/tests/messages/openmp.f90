module counters
  integer :: mine !> not supported: THREADPRIVATE variable
  !$omp threadprivate(mine)
end module
subroutine directives(a, n)
  use counters
  real :: a(n, n)
  !$omp parallel
  mine = 1 !> not supported: THREADPRIVATE variable
  !$omp end parallel
  !$omp parallel default(none) shared(a)
  a(1, 1) = n !> error: `n` is in no clause of a directive with DEFAULT(NONE)
  !$omp end parallel
  !$omp parallel private(x) shared(x) !> error: `x` is in more than one data clause
  !$omp end parallel
  !$omp parallel
  return !> error: this jumps out of an OpenMP construct
  !$omp end parallel
  !$omp parallel do collapse(2) !> not supported: an OpenMP loop that is not a rectangular nest of counted loops
  do j = 1, n
    do i = 1, j
      a(i, j) = 0
    end do
  end do
  !$omp do
  do i = 1, n !> error: EXIT cannot leave a loop that threads share
    exit
  end do
end subroutine
subroutine concurrent(a, n)
  real :: a(n, n), w(n)
  do concurrent (j=1:n) !> this loop stays on one thread: its iterations may share elements of `w`; LOCAL gives each its own
    w = a(:, j)
    a(:, j) = w(n:1:-1)
  end do
  do concurrent (j=1:n) local(w)
    w = a(:, j)
    a(:, j) = w(n:1:-1)
  end do
end subroutine
