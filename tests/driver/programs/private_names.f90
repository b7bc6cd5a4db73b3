! What OpenMP makes private stays so, under the name that the region knows. NAMELIST keeps the program with the host.
! flags: -fopenmp
! nests: 1 of 2
module shared_data
  real :: w(100) = 0
  integer :: unused
end module

program main
  use omp_lib
  use shared_data, v => w
  implicit none
  real :: w(100), a(100, 2), s(2)
  integer :: i, j, me, got(2)
  namelist /host/ unused
  w = 5
  !$omp parallel do private(v) num_threads(2)
  do j = 1, 2
    do i = 1, 100
      v(i) = i * j
    end do
    if (j < 0) write (*, host)
    s(j) = v(7)
  end do
  print *, s, w(7)

  !$omp parallel num_threads(2) private(me)
  me = omp_get_thread_num() + 1
  do i = 1, 100
    a(i, me) = i * me
  end do
  if (me < 0) write (*, host)
  i = 10 * me
  !$omp barrier
  got(me) = nint(a(i, me))
  !$omp end parallel
  print *, got
end program
