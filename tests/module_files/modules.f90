! Compiled by the host. `facade` passes on parts of `base`, some under other names.
module base
  implicit none
  integer, parameter :: dp = kind(1d0)
  type :: pt
    real(dp) :: x(3) = 1.5_dp
    integer, allocatable :: k(:,:)
    type(pt), pointer :: next => null()
    character(len=4) :: tag = 'none'
  end type
  type :: parent
    integer :: a
  end type
  type, private :: hidden
    integer :: h
  end type
  type(hidden) :: secret = hidden(41)
  integer :: counter = 3
  interface twice
    module procedure twice_integer
  end interface
contains
  elemental integer function twice_integer(i)
    integer, intent(in) :: i
    twice_integer = 2*i
  end function
end module

module kinds
  use, intrinsic :: iso_fortran_env, only: wp => real64, real32 => int16, int8
  use, intrinsic :: iso_c_binding, only: ip => c_int, address => c_ptr, nowhere => c_null_ptr, c_long
  intrinsic :: sqrt
  public :: gain
end module

module order
  implicit none
  type :: key
    integer :: k
  end type
  interface operator(==)
    module procedure key_1
  end interface
  interface operator(/=)
    module procedure key_2
  end interface
  interface operator(>)
    module procedure key_3
  end interface
  interface operator(.ge.)
    module procedure key_4
  end interface
  interface operator(.lt.)
    module procedure key_5
  end interface
  interface operator(<=)
    module procedure key_6
  end interface
contains
  integer function key_1(a, b)
    type(key), intent(in) :: a, b
    key_1 = 1*a%k*b%k
  end function
  integer function key_2(a, b)
    type(key), intent(in) :: a, b
    key_2 = 2*a%k*b%k
  end function
  integer function key_3(a, b)
    type(key), intent(in) :: a, b
    key_3 = 3*a%k*b%k
  end function
  integer function key_4(a, b)
    type(key), intent(in) :: a, b
    key_4 = 4*a%k*b%k
  end function
  integer function key_5(a, b)
    type(key), intent(in) :: a, b
    key_5 = 5*a%k*b%k
  end function
  integer function key_6(a, b)
    type(key), intent(in) :: a, b
    key_6 = 6*a%k*b%k
  end function
end module

module facade
  use base, only: point => pt, tally => counter, secret, twice, parent, dp
  use, intrinsic :: iso_c_binding, only: c_ptr, c_int, c_null_ptr, c_associated
  implicit none
  private :: twice_real
  real, parameter :: tenth = -0.1, pair(0:1) = [1., 2.]
  real(dp), parameter :: least = tiny(1d0)/4, most = huge(1d0), grid(2,2) = reshape([1, 2, 3, 4]/3d0, [2, 2])
  complex(dp), parameter :: z = (1d0, -2.5d0)
  integer, parameter :: lowest = -huge(1) - 1, nothing(0) = [integer ::]
  character(*), parameter :: text = 'it''s "\' // achar(10) // char(233)
  logical, parameter :: yes = .true.
  type :: record
    integer :: n
    real :: b(2)
  end type
  type(record), parameter :: sample = record(7, [2., 3.])
  type, extends(parent) :: child
    integer :: b
  end type
  type :: partly_set
    integer :: unset
    integer :: set = 8
  end type
  type :: handle
    type(c_ptr) :: address = c_null_ptr
    type(partly_set) :: inner
  end type
  type :: with_method
    integer :: n
  contains
    procedure :: method
  end type
  integer(c_int), bind(c, name='Bound') :: bound = 11
  real, allocatable :: table(:,:)
  real :: first, second(2), per_thread
  common /block/ first, second
  !$omp threadprivate(per_thread)
  interface twice
    module procedure twice_real
  end interface
  interface operator(+)
    module procedure add
  end interface
  interface operator(.size.)
    module procedure size_of
  end interface
  interface assignment(=)
    module procedure from_integer
  end interface
  abstract interface
    real function mapping(x)
      real, intent(in) :: x
    end function
  end interface
  interface
    integer(c_int) function c_abs(i) bind(c, name='abs')
      import :: c_int
      integer(c_int), value :: i
    end function
  end interface
contains
  real function twice_real(x)
    real, intent(in) :: x
    twice_real = 2*x
  end function
  subroutine method(self)
    class(with_method), intent(inout) :: self
    self%n = 0
  end subroutine
  type(record) function add(a, b)
    type(record), intent(in) :: a, b
    add = record(a%n + b%n, a%b + b%b)
  end function
  integer function size_of(a)
    type(record), intent(in) :: a
    size_of = a%n
  end function
  subroutine from_integer(a, n)
    type(record), intent(out) :: a
    integer, intent(in) :: n
    a = record(n, 0.)
  end subroutine
  pure function ramp(r, x) result(y)
    type(record), intent(in) :: r
    real, intent(in) :: x(2:)
    real :: y(2*size(x, 1) + max(r%n, 1) - tally)
    y = x(2)
  end function
  real function apply(f, x, offset)
    procedure(mapping) :: f
    real, value :: x
    real, intent(in), optional :: offset
    apply = f(x)
    if (present(offset)) apply = apply + offset
  end function
  real function square(x)
    real, intent(in) :: x
    square = x*x
  end function
end module
