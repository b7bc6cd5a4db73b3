! A norm and a rescaling, with weights and a floor that the caller may leave out.
!@ family mask
!@ sizes 45 512
!@ real(8) :: x(n,n), w(n,n), y(n,n)
!@ call optional_weights(x, y, weights=w)
module optional_weights_m
  implicit none
contains
  subroutine optional_weights(x, y, weights, floor)
    real(8), intent(in) :: x(:,:)
    real(8), intent(out) :: y(:,:)
    real(8), intent(in), optional :: weights(:,:), floor
    real(8) :: scale
    integer :: i, j
    do j = 1, size(x,2)
      do i = 1, size(x,1)
        if (present(weights)) scale = weights(i,j)**2
        y(i,j) = x(i,j) - 1
        if (present(floor)) y(i,j) = max(y(i,j), floor)
        if (present(weights)) y(i,j) = scale*y(i,j)
      end do
    end do
  end subroutine
end module optional_weights_m
