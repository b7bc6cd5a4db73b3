! A moving average as sums of sections.
!@ family array
!@ sizes 80 1300
!@ real(8) :: a(n,n), b(n,n)
!@ call running_mean(a, b, 3)
module running_mean_m
  implicit none
contains
  subroutine running_mean(a, b, r)
    real(8), intent(in) :: a(:,:)
    real(8), intent(inout) :: b(:,:)
    integer, intent(in) :: r
    integer :: i, j
    forall (i = 1 + r:size(a,1) - r, j = 1:size(a,2)) b(i,j) = sum(a(i-r:i+r,j))/(2*r + 1)
  end subroutine
end module running_mean_m
