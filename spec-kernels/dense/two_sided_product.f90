! A matrix and its transpose times two vectors, in one nest.
!@ family dense
!@ sizes 130 1900
!@ real(8) :: a(n,n), p(n), r(n), q(n), s(n)
!@ call two_sided_product(a, p, r, q, s)
module two_sided_product_m
  implicit none
contains
  subroutine two_sided_product(a, p, r, q, s)
    real(8), intent(in) :: a(:,:), p(:), r(:)
    real(8), intent(out) :: q(:), s(:)
    integer :: i, j
    s = 0
    do j = 1, size(a,2)
      q(j) = 0
      do i = 1, size(a,1)
        s(i) = s(i) + r(j)*a(i,j)
        q(j) = q(j) + a(i,j)*p(i)
      end do
    end do
  end subroutine
end module two_sided_product_m
