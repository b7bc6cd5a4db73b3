! The host's side of constructs.f90. It prints each check that fails, and then how many were made.
module checks
  integer :: made = 0
end module

program main
  use checks
  use omp_lib
  implicit none
  call check_all(omp_get_max_threads())
  print '(i0, a)', made, ' checks'
end program

subroutine expect(holds, what)
  use checks
  logical, intent(in) :: holds
  character(*), intent(in) :: what
  made = made + 1
  if (.not. holds) print '(2a)', 'failed: ', what
end subroutine

subroutine host_share(a)
  integer, intent(inout) :: a(:)
  integer :: i
  !$omp do
  do i = 1, size(a)
    a(i) = a(i) + 1
  end do
end subroutine

subroutine host_count(locked, named, atomic)
  integer, intent(inout) :: locked, named, atomic
  !$omp critical
  locked = locked + 1
  !$omp end critical
  !$omp critical (name)
  named = named + 1
  !$omp end critical (name)
  !$omp atomic
  atomic = atomic + 1
end subroutine
