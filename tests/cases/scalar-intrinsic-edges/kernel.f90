! Shifts by the full width, signs of remainders, negative powers, the real model, and a range that needs all 64 bits.
! gfortran 12 gets IBITS of all 32 bits wrong, and flang 22 the wide ranges.
module kernel
  implicit none
contains
  subroutine bits(i, by, r)
    integer, intent(in) :: i, by
    integer, intent(out) :: r(10)
    r = [ishft(i, by), ishft(i, -by), shifta(i, by), ishftc(i, -by), ishftc(i, min(by, 5), 5), ibits(i, 32 - by, by), &
         dshiftl(i, 77, by), dshiftr(i, 77, by), leadz(shiftr(i, by)), trailz(shiftl(i, by))]
  end subroutine

  subroutine signs(i, j, r)
    integer, intent(in) :: i, j
    integer, intent(out) :: r(9)
    r = [mod(i, j), modulo(i, j), modulo(i, 4), sign(i, j), dim(i, j), i**j, nint(modulo(i/2., real(j))*2), &
         nint(64*2d0**j), floor(i/2.) + 10*ceiling(i/2.) + 100*nint(i/2.)]
  end subroutine

  subroutine model(x, r)
    real(8), intent(in) :: x
    integer(8), intent(out) :: r(7)
    r(1) = exponent(x)
    r(2:) = transfer([fraction(x), spacing(x), rrspacing(x), scale(x, 3), set_exponent(x, 2), nearest(x, -1.)], r)
  end subroutine

  subroutine complexes(z, w, r)
    complex(8), intent(in) :: z
    complex(4), intent(in) :: w
    integer, intent(out) :: r(12)
    complex(8) :: v(6)
    v = [z/w, w/z, z**(-2), sqrt(z), z**w/100, cmplx(exp(w), kind=8)]
    r = nint(1000*[v%re, v%im])
  end subroutine

  integer function trips(low, high, step)
    integer(8), intent(in) :: low, high, step
    integer(8) :: i
    trips = 0
    do i = low, high, step
      trips = trips + 1
    end do
  end function
end module
