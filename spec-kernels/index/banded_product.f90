! A matrix stored by seven diagonals times a vector, with the ends clipped.
!@ family index
!@ sizes 512 400000
!@ real(8) :: band(7,n), x(n), y(n)
!@ call banded_product(n, 3, band, x, y)
module banded_product_m
  implicit none
contains
  subroutine banded_product(n, half, band, x, y)
    integer, intent(in) :: n, half
    real(8), intent(in) :: band(-half:half,n), x(n)
    real(8), intent(out) :: y(n)
    integer :: i, d
    do i = 1, n
      y(i) = 0
      do d = max(-half, 1 - i), min(half, n - i)
        y(i) = y(i) + band(d,i)*x(i+d)
      end do
    end do
  end subroutine
end module banded_product_m
