! Iterations that REDUCE into an array may meet at one element, although the loop is concurrent.
! The kernel is an external procedure because gfortran 12 does not accept locality specifiers.
subroutine deposit(bins, at, w, n)
  implicit none
  integer, intent(in) :: n, at(n)
  real(8), intent(in) :: w(n)
  real(8), intent(inout) :: bins(3)
  integer :: i
  do concurrent (i = 1:n) reduce(+:bins)
    bins(at(i)) = bins(at(i)) + sqrt(w(i))/sqrt(4*w(i))
  end do
end subroutine
