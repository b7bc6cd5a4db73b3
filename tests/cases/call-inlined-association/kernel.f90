! Inlined procedures keep the meaning of sequence association, optional and VALUE dummies, early returns and host variables.
module kernel
  implicit none
  private
  public :: sequences, optionals, hosted, leaves_blocks, strided
contains
  subroutine number(x, m, n)
    integer, intent(in) :: m, n
    integer, intent(inout) :: x(m, 0:n - 1)
    integer :: j
    do j = 0, n - 1
      x(:, j) = x(:, j) + 10**j
    end do
  end subroutine

  subroutine sequences(a, k)
    integer, intent(inout) :: a(4, 4), k
    call number(a(3, 1), 3, 2)
    call number(a(::2, 3:), 1, 4)
    call number(a(2, :), 2, 2)
    call advance(k, a(k, k))
  end subroutine

  ! Each of these counts on its dummy being contiguous.
  subroutine strided(a)
    integer, intent(inout) :: a(:, :)
    call from_second(a(1, :))
    call flattened(a(::2, :))
  contains
    subroutine from_second(x)
      integer, intent(inout) :: x(4)
      call number(x(2), 1, 3)
    end subroutine
    subroutine flattened(x)
      integer, intent(inout), contiguous, target :: x(:, :)
      integer, pointer :: flat(:)
      flat(1:size(x)) => x
      flat(2:5) = -flat(2:5)
    end subroutine
  end subroutine

  subroutine advance(k, x)
    integer, intent(inout) :: k, x
    k = k + 1
    x = -x
  end subroutine

  integer function weigh(x, scale, extra)
    integer, value :: x
    integer, intent(in), optional :: scale, extra(:)
    x = x + 1
    weigh = x
    if (.not. present(scale)) return
    weigh = x*scale
    if (present(extra)) weigh = weigh + sum(extra)
  end function

  subroutine optionals(r, scale)
    integer, intent(out) :: r(5)
    integer, intent(in), optional :: scale
    integer, allocatable :: extra(:)
    integer :: x
    x = 4
    r(1:2) = [weigh(x), weigh(x, scale, extra)]
    extra = [100, 200]
    r(3:5) = [weigh(x, scale, extra), weigh(x, 2, extra(2:)), x]
  end subroutine

  subroutine hosted(n, r)
    integer, intent(in) :: n
    integer, intent(out) :: r(2)
    integer :: seen(-n:n), calls
    seen = 0
    calls = 0
    call visit(n)
    r = [calls, dot_product(seen, seen)]
  contains
    recursive subroutine visit(depth)
      integer, intent(in) :: depth
      call note(depth)
      if (depth <= 0) return
      call visit(depth - 1)
      call visit(depth - 2)
    end subroutine
    subroutine note(at)
      integer, intent(in) :: at
      calls = calls + 1
      seen(at) = seen(at) + 1
    end subroutine
  end subroutine

  integer function leaves_blocks(n)
    integer, intent(in) :: n
    integer :: i
    leaves_blocks = 0
    do i = 1, n
      block
        integer, allocatable :: w(:)
        allocate (w(i), source=i)
        if (mod(i, 2) == 0) cycle
        leaves_blocks = leaves_blocks + sum(w)
        if (i > 4) return
      end block
    end do
  end function
end module
