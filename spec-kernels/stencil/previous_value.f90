! Differences that keep the previous element in a variable.
!@ family stencil
!@ sizes 45 512
!@ real(8) :: q(n,n), speed(n,n), change(n,n)
!@ call previous_value(q, speed, change)
module previous_value_m
  implicit none
contains
  subroutine previous_value(q, speed, change)
    real(8), intent(in) :: q(:,:), speed(:,:)
    real(8), intent(out) :: change(:,:)
    real(8) :: left, right
    integer :: i, j
    do j = 1, size(q,2)
      left = 0
      do i = 1, size(q,1)
        right = speed(i,j)*q(i,j)**2
        change(i,j) = left - right
        left = right
      end do
    end do
  end subroutine
end module previous_value_m
