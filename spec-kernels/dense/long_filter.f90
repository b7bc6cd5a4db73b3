! A filter of 33 taps.
!@ family dense
!@ sizes 600 200000
!@ real(8) :: x(n+33), h(33), y(n)
!@ call long_filter(x, h, y)
module long_filter_m
  implicit none
contains
  subroutine long_filter(x, h, y)
    real(8), intent(in) :: x(:), h(:)
    real(8), intent(out) :: y(:)
    integer :: i
    do i = 1, size(y)
      y(i) = dot_product(h, x(i+size(h):i+1:-1))
    end do
  end subroutine
end module long_filter_m
