! A three-term recurrence for each point, summed with coefficients.
!@ family order
!@ sizes 200 40000
!@ real(8) :: x(n), c(0:40), y(n)
!@ setup x = x - 0.5d0
!@ call legendre_table(x, c, y)
module legendre_table_m
  implicit none
contains
  subroutine legendre_table(x, c, y)
    real(8), intent(in) :: x(:), c(0:)
    real(8), intent(out) :: y(:)
    real(8) :: p(0:ubound(c,1))
    integer :: i, l
    do i = 1, size(x)
      p(0) = 1
      p(1) = x(i)
      do l = 2, ubound(c,1)
        p(l) = ((2*l - 1)*x(i)*p(l-1) - (l - 1)*p(l-2))/l
      end do
      y(i) = sum(c*p)
    end do
  end subroutine
end module legendre_table_m
