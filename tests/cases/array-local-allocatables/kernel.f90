! A local allocatable keeps its bounds while the shape stays, takes new ones when it changes, and counts as absent until allocated.
module kernel
  implicit none
  type :: body
    integer :: x(3), mass, v(3)
  end type
contains
  integer function total(x)
    integer, intent(in), optional :: x(:, :)
    total = -1
    if (present(x)) total = sum(x)
  end function

  subroutine reshaping(a, r)
    integer, intent(in) :: a(-1:)
    integer, intent(out) :: r(12)
    integer, allocatable :: w(:), m(:, :)
    integer :: step
    allocate (w(0:size(a) - 1), source=5)
    w = 2*a
    r(1:2) = [lbound(w), w(0)]
    w = a(size(w) - 4:)
    r(3:5) = [lbound(w), size(w), w(1)]
    w = a
    r(6:7) = [lbound(w), total(m)]
    do step = 1, 3
      w = [w(lbound(w, 1) + 1:), step, step]
      m = spread(w, 1, step)
    end do
    r(8:11) = [shape(m), total(m), m(3, 2)]
    deallocate (m)
    r(12) = merge(1, 0, allocated(m)) + merge(10, 0, allocated(w))
  end subroutine

  subroutine drift(bodies, i, j)
    type(body), intent(inout) :: bodies(:)
    integer, intent(in) :: i, j
    bodies(i)%x = bodies(i)%x + bodies(j)%v*bodies(j)%mass
    bodies(i)%v = bodies(j)%v(3:1:-1)
    bodies%x(2) = bodies(size(bodies):1:-1)%x(2) + bodies%v(1)
  end subroutine
end module
