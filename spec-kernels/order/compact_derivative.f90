! A compact finite difference along each of two directions, with factors that all lines share.
!@ family order
!@ sizes 45 512
!@ real(8) :: f(n,n), dx(n,n), dy(n,n), lower(n), pivot(n)
!@ setup lower = 0.25d0*lower
!@ call compact_derivative(n, lower, pivot, f, dx, dy)
module compact_derivative_m
  implicit none
contains
  subroutine line_derivative(n, lower, pivot, f, d)
    integer, intent(in) :: n
    real(8), intent(in) :: lower(n), pivot(n), f(:)
    real(8), intent(out) :: d(:)
    integer :: i
    d(1) = f(2) - f(1)
    d(2:n-1) = 0.75d0*(f(3:n) - f(1:n-2))
    d(n) = f(n) - f(n-1)
    do i = 2, n
      d(i) = d(i) - lower(i)*d(i-1)
    end do
    d(n) = d(n)*pivot(n)
    do i = n-1, 1, -1
      d(i) = (d(i) - 0.25d0*d(i+1))*pivot(i)
    end do
  end subroutine
  subroutine compact_derivative(n, lower, pivot, f, dx, dy)
    integer, intent(in) :: n
    real(8), intent(in) :: lower(n), pivot(n), f(n,n)
    real(8), intent(out) :: dx(n,n), dy(n,n)
    integer :: line
    do line = 1, n
      call line_derivative(n, lower, pivot, f(:,line), dx(:,line))
    end do
    do line = 1, n
      call line_derivative(n, lower, pivot, f(line,:), dy(line,:))
    end do
  end subroutine
end module compact_derivative_m
