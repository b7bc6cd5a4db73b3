! What is outside the subset spoils only what uses it, and is never called an error.
module shapes
  integer, parameter :: quad = selected_real_kind(30)
  type shape
    real :: side
  contains
    procedure :: area
  end type
  interface
    subroutine anything(x)
      class(*) :: x
    end subroutine
  end interface
contains
  real function area(self)
    class(shape) :: self
    class(shape), allocatable :: many(:) !> not supported: polymorphic array
    area = self%side
    if (same_type_as(self, self)) area = 0 !> not supported: intrinsic `same_type_as`
  end function
end module
subroutine uses(s, x)
  use shapes
  use ieee_arithmetic
  type(shape) :: s
  real(quad) :: q !> not supported: a kind that only the host may have
  x = s%side
  if (ieee_is_nan(x)) x = 0
  x = s%area()
  x = q !> not supported: a kind that only the host may have
  call anything(x) !> not supported: CLASS(*)
  call random_seed() !> not supported: intrinsic `random_seed`
  if (ieee_support_inf(x)) x = 0 !> not supported: `ieee_support_inf` of an intrinsic module
  go to 10 !> not supported: a jump into a construct
  do i = 1, 2
10  x = 1
  end do
end subroutine
subroutine unknown(x)
  use absent !> not supported: module `absent`, since `absent.mod` was not found
  x = 1
  x = y !> not supported: `y` of module `absent`, since `absent.mod` was not found
  call own
contains
  subroutine own
  end subroutine
end subroutine
