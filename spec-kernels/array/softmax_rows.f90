! Rows are shifted by their maxima and scaled by their sums, with SPREAD.
!@ family array
!@ sizes 60 1100
!@ real(4) :: a(n,n), b(n,n)
!@ call softmax_rows(a, b)
module softmax_rows_m
  implicit none
contains
  subroutine softmax_rows(a, b)
    real, intent(in) :: a(:,:)
    real, intent(out) :: b(:,:)
    b = a - spread(maxval(a, dim=2), 2, size(a,2))
    b = 1/(1 - b + b*b/2)
    b = b/spread(sum(b, dim=2), 2, size(a,2))
  end subroutine
end module softmax_rows_m
