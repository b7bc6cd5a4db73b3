module m
contains
  subroutine through_name(x)
    real x(4)
    associate (y => x)
      call ext(y(1), 4)
    end associate
  end subroutine
  subroutine through_callee(x)
    real x(4)
    call shaped(x)
  end subroutine
  subroutine shaped(x)
    real x(:)
    call ext(x(1), 4)
  end subroutine
  subroutine dimensioned_one(x)
    real x(1)
    call ext(x, 4)
  end subroutine
  subroutine ask(x)
    real x(4)
    call answer(x)
  end subroutine
  subroutine answer(x)
    real x(:)
    x = merge(5, 6, is_contiguous(x))
  end subroutine
  subroutine top(a)
    real a(5, 4)
    call through_name(a(1, :))
    call through_callee(a(2, :))
    call dimensioned_one(a(3, :))
    call ask(a(4, :))
  end subroutine
end module
