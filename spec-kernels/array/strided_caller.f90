! Two array statements whose caller passes every other element.
!@ family array
!@ sizes 45 512
!@ real(8) :: a(2*n,n), b(n,n), c(n,n)
!@ call strided_caller(a(::2,:), b, c)
module strided_caller_m
  implicit none
contains
  subroutine strided_caller(a, b, c)
    real(8), intent(in) :: a(:,:)
    real(8), intent(inout) :: b(:,:), c(:,:)
    b = 0.5d0*b + a
    c = sqrt(b)*a
  end subroutine
end module strided_caller_m
