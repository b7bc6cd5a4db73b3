! Bisection in a table for each point, then linear interpolation.
!@ family gather
!@ sizes 1500 400000
!@ real(8) :: knots(200), values(200), x(n), y(n)
!@ setup do i = 1, 200; knots(i) = 0.4d0 + 1.2d0*(i/200d0)**2; end do
!@ call table_search(knots, values, x, y)
module table_search_m
  implicit none
contains
  subroutine table_search(knots, values, x, y)
    real(8), intent(in) :: knots(:), values(:), x(:)
    real(8), intent(out) :: y(:)
    integer :: i, low, high, middle
    do i = 1, size(x)
      low = 1
      high = size(knots)
      do while (high - low > 1)
        middle = (low + high)/2
        if (knots(middle) > x(i)) then
          high = middle
        else
          low = middle
        end if
      end do
      y(i) = values(low) + (values(high) - values(low))*(x(i) - knots(low))/(knots(high) - knots(low))
    end do
  end subroutine
end module table_search_m
