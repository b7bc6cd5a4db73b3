module callee
  interface either
    module procedure takes
  end interface
contains
  subroutine takes(a, n, extra)
    real, intent(inout) :: a(:)
    integer, intent(in) :: n
    real, allocatable, optional :: extra(:)
  end subroutine
  subroutine sized(a)
    real :: a(5)
  end subroutine
  pure subroutine clean(a)
    real, intent(inout) :: a(:)
    call takes(a, 1) !> error: `takes` is not pure, so it cannot be called here
  end subroutine
end module
subroutine caller(v, m, fixed)
  use callee
  real :: v(4), m(2, 2)
  real, intent(in) :: fixed(4)
  call takes(v) !> error: argument `n` of `takes` is missing
  call takes(v, 1, v, 2) !> error: `takes` takes 3 argument(s), but is given 4
  call takes(v, count=1) !> error: `takes` has no argument called `count`
  call takes(v, 1, a=v) !> error: argument `a` is given twice
  call takes(v, 1_8) !> error: argument `n` must be integer(4), not integer(8)
  call takes(m, 1) !> error: argument `a` must be of rank 1, not 2
  call takes(v + 1, 1) !> error: argument `a` must be a variable, since the procedure may change it
  call takes(fixed, 1) !> error: `fixed` cannot be changed: it is INTENT(IN)
  call takes(v, 1, v) !> error: argument `extra` must be allocatable
  call sized(v) !> error: argument `a` must be an array of at least 5 elements, not 4
  call either(m, 1) !> error: no procedure of generic `either` takes these arguments
  x = takes(v, 1) !> error: `takes` is a subroutine, not a function
  call v(1) !> error: CALL needs a subroutine, but this is a variable
  call outside(n=1) !> error: this argument needs an explicit interface for `outside`
  x = wide(1, 2) !> error: `wide` takes 1 argument(s), but is given 2
  x = wide(1) !> error: `wide` returns real(8), but is used as real(4)
end subroutine
real(8) function wide(n)
  wide = n
end function
