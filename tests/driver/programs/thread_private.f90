! THREADPRIVATE data, and nests inside the OpenMP constructs that stay with the host.
! flags: -fopenmp
! nests: 7 of 7
module per_thread
  implicit none
  real(8), allocatable :: work(:)
  real(8) :: factor, scratch
  !$omp threadprivate(work, factor)
contains
  subroutine columns(a, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n, n)
    real(8) :: row(40), t
    common /rows/ row
    !$omp threadprivate(/rows/)
    integer :: i, j
    factor = 3
    !$omp parallel copyin(factor) private(scratch) num_threads(3)
    allocate (work(n))
    !$omp do
    do j = 1, n
      do i = 1, n
        scratch = a(i, j)*factor
        work(i) = scratch + j
      end do
      a(:, j) = work(n:1:-1)
    end do
    deallocate (work)
    !$omp end parallel

    !$omp parallel do default(none) shared(a, n) num_threads(3)
    do j = 1, n
      do i = 1, n
        row(i) = a(i, j) + i
      end do
      a(:, j) = row(n:1:-1)
    end do

    !$omp parallel num_threads(3)
    !$omp single
    do j = 1, n
      t = j
      !$omp task firstprivate(j, t) private(i)
      do i = 1, n
        t = t + 1
        a(i, j) = a(i, j) + t
      end do
      !$omp end task
    end do
    !$omp end single
    !$omp end parallel

    t = 0
    !$omp parallel sections reduction(+:t) private(scratch) num_threads(2)
    do i = 1, n
      scratch = a(i, 1)
      t = t + scratch
    end do
    !$omp section
    do i = 1, n
      scratch = a(i, 2)
      t = t + 2*scratch
    end do
    !$omp end parallel sections
    print *, t
  end subroutine
end module

program main
  use per_thread
  implicit none
  real(8) :: a(40, 40)
  integer :: i
  do i = 1, 40
    a(i, :) = i
  end do
  scratch = -1
  call columns(a, 40)
  print *, sum(a), a(:, 7), scratch
  do i = 1, 40
    a(i, 1) = factor*i
  end do
  print *, a(:, 1)
end program
