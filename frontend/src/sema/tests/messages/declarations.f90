module first
  integer, protected :: guarded
  integer, private :: secret
  integer :: twice
end module
module second
  integer :: twice
end module
subroutine names(n)
  use first
  use second
  use first, only: secret !> error: module `first` has no `secret`
  implicit none
  integer :: n
  real :: n !> error: `n` is already declared
  real, intent(in) :: x !> error: `x` is not a dummy argument
  real :: a(:) !> error: `a` is not a dummy argument, so its shape and length must be given
  real, allocatable :: b(3) !> error: the bounds of `b` must be deferred, as in `(:)`
  real(5) :: c !> error: there is no real of kind 5
  type(missing) :: d !> error: `missing` is not a derived type
  integer :: e(size(f)), f(size(e)) !> error: the declaration of `e` depends on itself
  integer, parameter :: g = guarded !> error: a constant is needed here
  integer, parameter :: h = huge(1) + 1 !> error: the value overflows its kind
  integer :: short(3) = [1, 2] !> error: dimension 1 has 2 element(s), but 3 are needed
  undeclared = 1 !> error: `undeclared` is not declared
  undeclared = c + x
  guarded = 1 !> error: `guarded` cannot be changed: it is PROTECTED
  twice = 1 !> error: `twice` is ambiguous: more than one module has it
  integer :: late !> error: declarations must come before executable statements
end subroutine
subroutine storage(n, dummy)
  real :: a(4), b(4), c(2), d(2)
  real, save :: w(n) !> error: the bounds and length of `w` must be constant
  type loop !> error: type `loop` contains itself
    type(loop) :: again
  end type
  common /block/ a
  equivalence (a(1), b(2)) !> error: this EQUIVALENCE reaches before the start of COMMON
  data c(3) /1/ !> error: an index is out of bounds
  data dummy /1/ !> error: `dummy` cannot be initialized by DATA
end subroutine
subroutine limits
  integer, parameter :: many(*) = [(i, i = 1, 2000000000)] !> error: this constant is too large: the limit is 4194304 elements
  character(2000000000) :: long = 'a' !> error: this constant is too large: the limit is 4194304 elements
  real :: vast(2000000000, 2000000000, 9) !> error: `vast` is too large for any machine
  again(x) = again(x) + 1 !> error: this statement function is recursive, or expands too far
  y = again(1.)
end subroutine
