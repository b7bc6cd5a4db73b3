module m
  type list
    integer, allocatable :: v(:)
  end type
  integer, allocatable :: a(:)
contains
  elemental integer function plus_size(i)
    integer, intent(in) :: i
    plus_size = i + size(a)
  end function
  subroutine grow(b)
    integer b(:)
    a = plus_size(b)
  end subroutine
  subroutine relink(g)
    type(list) g(:)
    g(g(1)%v(1))%v(:) = [2, 3, 4]
  end subroutine
  subroutine rename(s, names)
    character(:), allocatable :: s
    character(3) names(3)
    s = names(len(s))
  end subroutine
  subroutine move(z)
    complex z(3)
    z(int(z(1)%re)) = (2, 5)
  end subroutine
end module
