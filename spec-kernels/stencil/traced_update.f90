! A flux update that can call a routine to trace each cell, which is turned off.
!@ family stencil
!@ sizes 45 512
!@ real(8) :: q(n,n), speed(n,n), next(n,n)
!@ call traced_update(q, speed, next)
module traced_update_m
  implicit none
  logical :: tracing = .false.
  real(8) :: largest = 0
contains
  recursive subroutine trace(i, j, value)
    integer, value :: i, j
    real(8), value :: value
    largest = max(largest, value)
    if (i > j) call trace(j, i, -value)
  end subroutine
  subroutine traced_update(q, speed, next)
    real(8), intent(in) :: q(:,:), speed(:,:)
    real(8), intent(inout) :: next(:,:)
    integer :: i, j
    do j = 2, size(q,2)
      do i = 2, size(q,1)
        next(i,j) = q(i,j) - 0.2d0*speed(i,j)*(2*q(i,j) - q(i-1,j) - q(i,j-1))
        if (tracing) call trace(i, j, next(i,j))
      end do
    end do
  end subroutine
end module traced_update_m
