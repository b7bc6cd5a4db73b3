! The two triangles of a matrix are exchanged.
!@ family order
!@ sizes 120 1800
!@ real(8) :: a(n,n)
!@ call transpose_in_place(a)
module transpose_in_place_m
  implicit none
contains
  subroutine transpose_in_place(a)
    real(8), intent(inout) :: a(:,:)
    real(8) :: t
    integer :: i, j
    do j = 2, size(a,2)
      do i = 1, j - 1
        t = a(i,j)
        a(i,j) = a(j,i)
        a(j,i) = t
      end do
    end do
  end subroutine
end module transpose_in_place_m
