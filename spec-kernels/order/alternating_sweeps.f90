! Implicit sweeps along each direction of a plane in turn.
!@ family order
!@ sizes 70 1100
!@ real(8) :: x0(n,n), a(n,n), x(n,n), b(n,n)
!@ call alternating_sweeps(n, x0, a, x, b)
module alternating_sweeps_m
  implicit none
contains
  subroutine alternating_sweeps(n, x0, a, x, b)
    integer, intent(in) :: n
    real(8), intent(in) :: x0(n,n), a(n,n)
    real(8), intent(out) :: x(n,n), b(n,n)
    integer :: i, j
    x = x0
    b = 5
    do j = 1, n
      do i = 2, n
        x(i,j) = x(i,j) - x(i-1,j)*a(i,j)/b(i-1,j)
        b(i,j) = b(i,j) - a(i,j)*a(i,j)/b(i-1,j)
      end do
      do i = n - 1, 1, -1
        x(i,j) = (x(i,j) - a(i+1,j)*x(i+1,j))/b(i,j)
      end do
    end do
    do i = 1, n
      do j = 2, n
        x(i,j) = x(i,j) - x(i,j-1)*a(i,j)/b(i,j-1)
        b(i,j) = b(i,j) - a(i,j)*a(i,j)/b(i,j-1)
      end do
    end do
  end subroutine
end module alternating_sweeps_m
