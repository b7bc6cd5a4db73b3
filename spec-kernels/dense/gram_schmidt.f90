! QR factorization of a tall matrix by the modified Gram-Schmidt method.
!@ family dense
!@ sizes 28 330
!@ real(8) :: a(3*n,n), q(3*n,n), r(n,n)
!@ setup do i = 1, n; a(i,i) = a(i,i) + n; end do
!@ call gram_schmidt(a, q, r)
module gram_schmidt_m
  implicit none
contains
  subroutine gram_schmidt(a, q, r)
    real(8), intent(in) :: a(:,:)
    real(8), intent(out) :: q(:,:), r(:,:)
    integer :: j, k
    q = a
    r = 0
    do k = 1, size(q,2)
      r(k,k) = sqrt(sum(q(:,k)**2))
      q(:,k) = q(:,k)/r(k,k)
      do j = k + 1, size(q,2)
        r(k,j) = dot_product(q(:,k), q(:,j))
        q(:,j) = q(:,j) - r(k,j)*q(:,k)
      end do
    end do
  end subroutine
end module gram_schmidt_m
