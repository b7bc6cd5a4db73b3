subroutine changes(n, v, p)
  integer, intent(in) :: n
  integer, parameter :: one = 1
  real :: v(4), plain(4)
  real, pointer, intent(in) :: p(:)
  real, pointer :: q(:)
  real, allocatable :: a(:, :)
  n = 1 !> error: `n` cannot be changed: it is INTENT(IN)
  one = 2 !> error: `one` cannot be changed: it is a constant
  p = 0
  p => null() !> error: `p` cannot be changed: it is INTENT(IN)
  q => plain !> error: this is neither a TARGET nor a POINTER
  v => p !> error: `v` is not a pointer
  allocate (a(3)) !> error: `a` has rank 2, but is given 1 bound(s)
  deallocate (v) !> error: `v` is neither allocatable nor a pointer
  do i = 1, n
    i = i + 1 !> error: `i` cannot be changed: it counts a loop that is still running
    do i = 1, 2 !> error: `i` cannot be changed: it counts a loop that is still running
    end do
  end do
  associate (twice => 2*v)
    twice = 0 !> error: `twice` cannot be changed: it stands for something that cannot
  end associate
end subroutine
subroutine control(n, v)
  real :: v(4)
  if (n) v = 0 !> error: a logical is needed here, not integer(4)
  if (v > 0) v = 0 !> error: a scalar is needed here, not an array
  where (v > 0) x = 0 !> error: WHERE needs an array here, not a scalar
  do i = 1, n, 0 !> error: the step is zero
    exit outer !> error: this is not inside a construct called `outer`
  end do
  cycle !> error: this is not inside a loop
  select case (n)
  case (1:5)
  case (5) !> error: this case overlaps another
  end select
  go to 99 !> error: no executable statement has label 99
10 continue
10 continue !> error: label 10 is already defined
end subroutine
