! Every kind of array reaches a nest with its own bounds.
! nests: 7 of 8
module shapes
  implicit none
contains
  subroutine explicit(a, low, n, b)
    integer :: low, n, i
    real(8) :: a(low:n), b(0:n, *), automatic(-n:n)
    n = n - 1
    low = low + 1
    print *, 'the bounds have changed'
    automatic = 1
    do i = low, n
      a(i) = b(i, 2) + automatic(-i) + size(a) + lbound(a, 1) + size(b, 1)
    end do
    print *, automatic(0)
  end subroutine

  subroutine assumed(a, low, c, maybe, sized)
    integer :: low, i
    real(8) :: a(low:, 2:)
    real(8), contiguous :: c(:)
    real(8), optional :: maybe(:), sized(low)
    print *, present(maybe)
    do i = lbound(a, 1), ubound(a, 1)
      a(i, 3) = a(i, 2) + c(1) + i
      if (present(maybe)) a(i, 3) = a(i, 3) + maybe(2)
    end do
    print *, present(sized)
    do i = 1, size(c)
      if (present(sized)) c(i) = c(i) + size(sized)
    end do
  end subroutine

  subroutine empty(a, n, total)
    integer :: n, total, i, size
    real(8) :: a(0:n)
    size = 3
    print *, n
    do i = 1, 20
      total = total + size + count(a > 0)
    end do
  end subroutine

  function lengths(words, flags) result(counts)
    character(*), intent(in) :: words(:)
    logical(1), intent(in) :: flags(:)
    integer(2) :: counts(size(words))
    integer :: i
    if (size(flags) /= size(words)) error stop
    do i = 1, size(words)
      counts(i) = int(merge(len_trim(words(i)), len(words), flags(i)), 2)
    end do
  end function
end module

program main
  use shapes
  implicit none
  real(8), target :: x(30), y(0:30, 4)
  real(8), allocatable :: grown(:), never(:)
  real(8), pointer :: view(:)
  integer :: i, low, n, total

  x = 1
  y = 2
  low = 3
  n = 30
  call explicit(x, low, n, y)
  call assumed(y(30:0:-2, 1:2), low, x)
  call assumed(y(::3, 2:4), low, x, x(1:4) * 2, y(:, 1) * 2)
  total = 0
  call empty(x, -5, total)
  print *, sum(x), sum(y), total, lengths(['a  ', 'bb ', 'c  '], [.true._1, .true._1, .false._1])

  do i = 1, 30
    grown = x(1:i) * i
    if (allocated(never)) never(i) = 0
  end do
  print *, size(grown), grown(30)

  view(0:) => x(2:)
  print *, lbound(view)
  do i = 1, 28
    view(i - 1) = x(i) + 1
  end do
  print *, x(29)
  do i = 1, 20
    view => y(:, mod(i, 4) + 1)
  end do
  print *, size(view), view(1)
end program
