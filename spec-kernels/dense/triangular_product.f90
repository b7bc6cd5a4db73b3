! A triangular matrix times a general one, in place.
!@ family dense
!@ sizes 60 450
!@ real(8) :: a(n,n), b0(n,n), b(n,n)
!@ call triangular_product(n, a, b0, b)
module triangular_product_m
  implicit none
contains
  subroutine triangular_product(n, a, b0, b)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n,n), b0(n,n)
    real(8), intent(out) :: b(n,n)
    integer :: i, j, k
    b = b0
    do i = 1, n
      do j = 1, n
        do k = i + 1, n
          b(i,j) = b(i,j) + a(i,k)*b(k,j)
        end do
      end do
    end do
  end subroutine
end module triangular_product_m
