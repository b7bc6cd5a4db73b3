! Lower triangular solve with many right-hand sides, in the textbook's order.
!@ family dense
!@ sizes 66 520
!@ real(8) :: l(n,n), b(n,n), x(n,n)
!@ setup do i = 1, n; l(i,i) = l(i,i) + n; end do
!@ call forward_substitute(l, b, x)
module forward_substitute_m
  implicit none
contains
  subroutine forward_substitute(l, b, x)
    real(8), intent(in) :: l(:,:), b(:,:)
    real(8), intent(out) :: x(:,:)
    real(8) :: rest
    integer :: side, i, j
    do side = 1, size(b,2)
      do i = 1, size(b,1)
        rest = b(i,side)
        do j = 1, i - 1
          rest = rest - l(i,j)*x(j,side)
        end do
        x(i,side) = rest/l(i,i)
      end do
    end do
  end subroutine
end module forward_substitute_m
