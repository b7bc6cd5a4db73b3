module vectors
  implicit none
  private
  type, public :: vec
    real(8) :: x = 0, y = 0
  contains
    private
    procedure :: plus, negated, dotted, equal, from_real
    procedure, pass(v) :: scaled
    procedure, public :: norm
    generic, public :: operator(+) => plus
    generic, public :: operator(-) => negated
    generic, public :: operator(*) => scaled
    generic, public :: operator(.dot.) => dotted
    generic, public :: operator(==) => equal
    generic, public :: assignment(=) => from_real
  end type
contains
  elemental type(vec) function plus(a, b)
    class(vec), intent(in) :: a, b
    plus = vec(a%x + b%x, a%y + b%y)
  end function
  pure type(vec) function negated(a)
    class(vec), intent(in) :: a
    negated = vec(-a%x, -a%y)
  end function
  elemental type(vec) function scaled(s, v)
    real(8), intent(in) :: s
    class(vec), intent(in) :: v
    scaled = vec(s * v%x, s * v%y)
  end function
  pure real(8) function dotted(a, b)
    class(vec), intent(in) :: a, b
    dotted = a%x * b%x + a%y * b%y
  end function
  pure logical function equal(a, b)
    class(vec), intent(in) :: a, b
    equal = a%x == b%x .and. a%y == b%y
  end function
  elemental real(8) function norm(a)
    class(vec), intent(in) :: a
    norm = sqrt(a .dot. a)
  end function
  impure elemental subroutine from_real(a, r)
    class(vec), intent(out) :: a
    real(8), intent(in) :: r
    a%x = r
  end subroutine
end module

module motion
  use vectors
  implicit none
contains
  subroutine move(n)
    integer, intent(in) :: n
    type(vec) :: r(n), v(n), total
    integer :: i
    v = 2d0
    do i = 1, n
      r(i) = vec(i, -i)
      r(i) = r(i) + 0.5d0 * (-v(i))
      total = total + r(i)
    end do
    r = r + 2d0 * v
    print *, total%x, total%y, total .dot. r(2), sum(r%norm()), r(1) == r(1), r(1) .eq. r(2)
  end subroutine
end module

program main
  use motion
  call move(37)
end program
