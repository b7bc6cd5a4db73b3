! Constructors of unknown size, shifts by any amount, and reductions along a dimension that is chosen at run time.
module kernel
  implicit none
contains
  function ragged(n) result(r)
    integer, intent(in) :: n
    integer, allocatable :: r(:)
    integer :: i, j
    r = [0, ((10*i + j, j=1, i), [-i, i], i=1, n), ((i*j, i=n, 1, -2), j=1, 2)]
  end function

  subroutine shifts(a, by, dim, r)
    integer, intent(in) :: a(:, :), by, dim
    integer, intent(out) :: r(size(a, 1), size(a, 2), 6)
    integer :: i
    r(:, :, 1) = cshift(a, by, dim)
    r(:, :, 2) = cshift(a, -7, dim) + 100*cshift(a, 5, dim)
    r(:, :, 3) = cshift(a, [(i*by, i=1, size(a, 3 - dim))], dim)
    r(:, :, 4) = eoshift(a, by, -1, dim)
    r(:, :, 5) = eoshift(a, [(i - 2, i=1, size(a, 3 - dim))], [(-i, i=1, size(a, 3 - dim))], dim)
    r(:, :, 6) = spread(sum(a, dim, a > by) + maxloc(a, dim), dim, size(a, dim))
  end subroutine

  subroutine reshaped(v, order, r, u)
    integer, intent(in) :: v(:), order(2)
    integer, intent(out) :: r(3, 4), u(6)
    r = reshape(v(::2), [3, 4], [-1, -2], order)
    u = unpack(pack(v, v > 3, v), mod([1, 2, 3, 4, 5, 6], 3) /= 0, 0)
  end subroutine

  subroutine searches(x, limit, r, mask)
    real(8), intent(in) :: x(:, :), limit
    integer, intent(out) :: r(7)
    logical, intent(in), optional :: mask(:, :)
    r(1:2) = merge(1, 0, [any(x > limit), all(x < limit)])
    r(3:4) = findloc(x > limit, .true., back=.true.)
    r(5) = nint(sum(x, mask=mask))
    r(6) = nint(norm2(x(1:2, 1)*1d200)/1d198)
    r(7) = merge(1, 0, maxval(x, x > limit) == -huge(x))
  end subroutine
end module
