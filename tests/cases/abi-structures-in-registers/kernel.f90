! A small structure or a complex passed by value goes to the stack whole when the registers run out.
module kernel
  use, intrinsic :: iso_c_binding
  implicit none
  type, bind(c) :: triple
    real(c_float) :: v(3)
  end type
  type, bind(c) :: couple
    integer(c_long) :: a
    integer(c_int) :: b
  end type
  type, bind(c) :: large
    integer(c_long) :: v(5)
  end type
  interface
    type(large) function host_crowded(i1, i2, i3, i4, c, i5, i6, d, l) bind(c)
      import
      integer(c_int), value :: i1, i2, i3, i4, i5, i6
      type(couple), value :: c, d
      type(large), value :: l
    end function
  end interface
contains
  type(triple) function crowded(x1, x2, x3, x4, x5, x6, x7, z, t, y) bind(c)
    real(c_double), value :: x1, x2, x3, x4, x5, x6, x7, y
    complex(c_double_complex), value :: z
    type(triple), value :: t
    crowded%v = real(t%v(3:1:-1) + [x1 + x2 + x3 + x4 + x5 + x6, 10*x7 + z%re, 10*y + z%im], c_float)
  end function

  subroutine ask_host(r)
    integer(c_long), intent(out) :: r(10)
    type(large) :: given, returned
    given%v = [1, 2, 3, 4, 5]
    returned = host_crowded(1, 2, 3, 4, couple(5, 6), 7, 8, couple(9, 10), given)
    r = [returned%v, given%v]
  end subroutine

  subroutine through_address(address, n)
    type(c_ptr), value :: address
    integer, intent(in) :: n
    integer, pointer :: p(:, :)
    call c_f_pointer(address, p, [2, n])
    p(2, :) = p(1, :)**2
  end subroutine
end module
