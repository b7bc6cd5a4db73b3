! A tridiagonal solver is called for each line along the first dimension.
!@ family order
!@ sizes 22 130
!@ real(8) :: a(n,n,n), b(n,n,n), r(n,n,n), x(n,n,n)
!@ setup b = b + 4
!@ call line_solver(a, b, r, x)
module line_solver_m
  implicit none
contains
  pure subroutine thomas(a, b, r, x)
    real(8), intent(in) :: a(:), b(:), r(:)
    real(8), intent(out) :: x(:)
    real(8) :: gam(size(a)), bet
    integer :: i
    bet = b(1)
    x(1) = r(1)/bet
    do i = 2, size(a)
      gam(i) = a(i-1)/bet
      bet = b(i) - a(i)*gam(i)
      x(i) = (r(i) - a(i)*x(i-1))/bet
    end do
    do i = size(a) - 1, 1, -1
      x(i) = x(i) - gam(i+1)*x(i+1)
    end do
  end subroutine

  subroutine line_solver(a, b, r, x)
    real(8), intent(in), dimension(:,:,:) :: a, b, r
    real(8), intent(out) :: x(:,:,:)
    integer :: j, k
    do k = 1, size(a,3)
      do j = 1, size(a,2)
        call thomas(a(:,j,k), b(:,j,k), r(:,j,k), x(:,j,k))
      end do
    end do
  end subroutine
end module line_solver_m
