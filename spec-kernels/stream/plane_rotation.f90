! A Givens rotation of two vectors.
!@ family stream
!@ sizes 1200 3000000
!@ real(8) :: x(n), y(n)
!@ call plane_rotation(n, x, y, 0.6d0, 0.8d0)
module plane_rotation_m
  implicit none
contains
  subroutine plane_rotation(n, x, y, c, s)
    integer, intent(in) :: n
    real(8), intent(inout) :: x(n), y(n)
    real(8), intent(in) :: c, s
    real(8) :: t
    integer :: i
    do i = 1, n
      t = c*x(i) + s*y(i)
      y(i) = c*y(i) - s*x(i)
      x(i) = t
    end do
  end subroutine
end module plane_rotation_m
