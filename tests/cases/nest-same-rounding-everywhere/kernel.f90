! Equal operands give equal results in every iteration: a vector loop and its remainder fuse the same products.
subroutine rotate(n, c, s, x, y)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: c
  complex, intent(in) :: s
  complex, intent(inout) :: x(n), y(n)
  complex :: t
  integer :: i
  do i = 1, n
    t = c*x(i) + s*y(i)
    y(i) = c*y(i) - conjg(s)*x(i)
    x(i) = t
  end do
  do i = 1, n
    t = s*x(i) + c*y(i)
    x(i) = x(i) - t
    y(i) = y(i) - t*conjg(s)
  end do
  do i = 1, n
    x(i) = s*x(i)
  end do
end subroutine
