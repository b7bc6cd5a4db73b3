! A rotation in the manner of the BLAS, with increments that turn out to be one.
!@ family index
!@ sizes 45 4000
!@ real(8) :: x(n), y(n)
!@ call blas_increments(n, x, 1, y, 1, 0.8d0, 0.6d0)
module blas_increments_m
  implicit none
contains
  subroutine blas_increments(n, x, incx, y, incy, c, s)
    integer, intent(in) :: n, incx, incy
    real(8), intent(inout) :: x(*), y(*)
    real(8), intent(in) :: c, s
    real(8) :: turned
    integer :: i, ix, iy
    ix = 1
    iy = 1
    do i = 1, n
      turned = c*x(ix) + s*y(iy)
      y(iy) = c*y(iy) - s*x(ix)
      x(ix) = turned
      ix = ix + incx
      iy = iy + incy
    end do
  end subroutine
end module blas_increments_m
