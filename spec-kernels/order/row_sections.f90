! Array statements on the rows of a matrix, which have a stride, through a helper routine.
!@ family order
!@ sizes 45 512
!@ real(8) :: a(n,n), b(n,n), factor(n)
!@ call row_sections(factor, a, b)
module row_sections_m
  implicit none
contains
  subroutine relax(factor, x, y)
    real(8), intent(in) :: factor, x(:)
    real(8), intent(inout) :: y(:)
    y = 0.5d0*y + factor*x
  end subroutine
  subroutine row_sections(factor, a, b)
    real(8), intent(in) :: factor(:), a(:,:)
    real(8), intent(inout) :: b(:,:)
    integer :: i
    do i = 1, size(a,1)
      call relax(factor(i), a(i,:), b(i,:))
    end do
  end subroutine
end module row_sections_m
