! Sums a Chebyshev series at many points by Clenshaw's recurrence, in a function.
!@ family order
!@ sizes 45 30000
!@ real(8) :: c(17), x(n), y(n)
!@ call chebyshev_series(c, x, y)
module chebyshev_series_m
  implicit none
contains
  pure real(8) function clenshaw(c, x)
    real(8), intent(in) :: c(:), x
    real(8) :: b0, b1, b2
    integer :: k
    b1 = 0
    b2 = 0
    do k = size(c), 2, -1
      b0 = c(k) + 2*x*b1 - b2
      b2 = b1
      b1 = b0
    end do
    clenshaw = c(1) + x*b1 - b2
  end function
  subroutine chebyshev_series(c, x, y)
    real(8), intent(in) :: c(:), x(:)
    real(8), intent(out) :: y(:)
    integer :: i
    do i = 1, size(x)
      y(i) = clenshaw(c, x(i) - 1)
    end do
  end subroutine
end module chebyshev_series_m
