! The median of five neighbours, by sorting a small array.
!@ family stencil
!@ sizes 70 1100
!@ real(4) :: a(n,n), b(n,n)
!@ call median_filter(a, b)
module median_filter_m
  implicit none
contains
  subroutine median_filter(a, b)
    real, intent(in) :: a(:,:)
    real, intent(inout) :: b(:,:)
    real :: s(5), t
    integer :: i, j, p, q
    do j = 2, size(a,2) - 1
      do i = 2, size(a,1) - 1
        s = [a(i-1:i+1,j), a(i,j-1), a(i,j+1)]
        do p = 1, 3
          do q = p + 1, 5
            if (s(q) < s(p)) then
              t = s(p)
              s(p) = s(q)
              s(q) = t
            end if
          end do
        end do
        b(i,j) = s(3)
      end do
    end do
  end subroutine
end module median_filter_m
