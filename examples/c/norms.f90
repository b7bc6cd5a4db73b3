module norms
  use iso_c_binding, only: c_double, c_int
  implicit none

  type, bind(c) :: extremes
    real(c_double) :: least, greatest
  end type extremes

contains

  function sum_of_squares(n, x) result(total) bind(c)
    integer(c_int), value :: n
    real(c_double), intent(in) :: x(n)
    real(c_double) :: total

    total = sum(x**2)
  end function sum_of_squares

  subroutine find_extremes(x, found) bind(c, name='findExtremes')
    real(c_double), intent(in) :: x(:)
    type(extremes), intent(out) :: found

    found = extremes(minval(x), maxval(x))
  end subroutine find_extremes

end module norms
