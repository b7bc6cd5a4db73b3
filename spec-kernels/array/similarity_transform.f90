! Nested MATMUL with TRANSPOSE.
!@ family array
!@ sizes 45 320
!@ real(8) :: a(n,n), q(n,n), b(n,n)
!@ call similarity_transform(a, q, b)
module similarity_transform_m
  implicit none
contains
  subroutine similarity_transform(a, q, b)
    real(8), intent(in) :: a(:,:), q(:,:)
    real(8), intent(out) :: b(:,:)
    b = matmul(transpose(q), matmul(a, q))
  end subroutine
end module similarity_transform_m
