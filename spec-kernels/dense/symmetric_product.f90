! A symmetric matrix, of which one triangle is read, times a general one.
!@ family dense
!@ sizes 50 380
!@ real(8) :: a(n,n), b(n,n), c(n,n)
!@ call symmetric_product(n, a, b, c)
module symmetric_product_m
  implicit none
contains
  subroutine symmetric_product(n, a, b, c)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n,n), b(n,n)
    real(8), intent(inout) :: c(n,n)
    real(8) :: t
    integer :: i, j, k
    do j = 1, n
      do i = 1, n
        t = 0
        do k = 1, i - 1
          c(k,j) = c(k,j) + b(i,j)*a(k,i)
          t = t + b(k,j)*a(k,i)
        end do
        c(i,j) = b(i,j)*a(i,i) + t
      end do
    end do
  end subroutine
end module symmetric_product_m
