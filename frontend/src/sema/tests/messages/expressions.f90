subroutine operands(a, v, open, i, flag)
  implicit none
  real :: a(2, 3), v(4), open(*), x
  integer :: i
  logical :: flag
  type point
    real :: x(2), y
  end type
  type(point) :: p(2)
  x = a(1) !> error: `a` has rank 2, but is given 1 subscript(s)
  x = v !> error: this has rank 1, but rank 0 is needed
  v = a(1, :) !> error: dimension 1 has 3 element(s), but 4 are needed
  v = v + a(:, 1) !> error: dimension 1 has 2 element(s), but 4 are needed
  v = v + a !> error: `+` is not defined for real(4) of rank 1 and real(4) of rank 2
  x = flag + 1 !> error: `+` is not defined for logical(4) and integer(4)
  flag = flag == .true. !> error: `==` is not defined for logical(4) and logical(4)
  x = 'text' !> error: cannot convert character to real(4)
  open = 0 !> error: an assumed-size array needs an upper bound for its last dimension here
  x = v(flag) !> error: an integer is needed here, not logical(4)
  v = v(1:4:0) !> error: the stride is zero
  i = 1/0 !> error: division by zero
  i = 3000000000 !> error: this number is too large for integer(4)
  x = 1e39 !> error: this number is too large for real(4)
  v = [1., 2., 3., 4d0] !> error: real(4) is needed here, not real(8)
  x = p(1)%z !> error: type(point) has no component `z`
  a = p%x !> error: only one part of this may be an array
  p(1) = point(y=1) !> error: component `x` needs a value
  x = sqrt(i) !> error: a real or a complex is needed here, not integer(4)
  x = max(x, i) !> error: real(4) is needed here, not integer(4)
  x = mod(x) !> error: argument `p` of `mod` is missing
  x = sum(x) !> error: an array is needed here, not a scalar
  v = sum(a, 3) !> error: DIM must be between 1 and 2
  v = matmul(a, v) !> error: MATMUL is given 3 column(s) but 4 row(s)
  a = reshape(v, [2, 3]) !> error: the source does not fill this shape
  flag = present(i) !> error: the argument of `present` must be an OPTIONAL dummy argument
  x = unknown(1) !> error: `unknown` is not declared
end subroutine
