! Snow that falls through each column in as many substeps as its speed needs.
!@ family mask
!@ sizes 17 2000
!@ real(8) :: q(40,n), dz(40,n), left(40,n), ground(n)
!@ call falling_snow(40, n, dz, q, left, ground)
module falling_snow_m
  implicit none
contains
  subroutine falling_snow(levels, columns, dz, q, left, ground)
    integer, intent(in) :: levels, columns
    real(8), intent(in) :: dz(levels,columns), q(levels,columns)
    real(8), intent(out) :: left(levels,columns), ground(columns)
    real(8) :: speed(levels), falling, arriving
    integer :: c, k, step, steps
    do c = 1, columns
      left(:,c) = q(:,c)
      speed = 1.8d0*sqrt(sqrt(q(:,c)))/dz(:,c)
      steps = int(maxval(speed)) + 1
      ground(c) = 0
      do step = 1, steps
        arriving = 0
        do k = 1, levels
          falling = left(k,c)*speed(k)/steps
          left(k,c) = left(k,c) - falling + arriving
          arriving = falling
        end do
        ground(c) = ground(c) + arriving
      end do
    end do
  end subroutine
end module falling_snow_m
