! python3 -m numpy.f2py -c --f90exec=fhoist --f77exec=fhoist -m smooth smooth.f90
! python3 -c 'import smooth; print(smooth.filters.average([1, 2, 6, 4]))'
module filters
  implicit none
contains

  ! The mean of each three neighbours.
  subroutine average(n, x, y)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n)
    real(8), intent(out) :: y(n - 2)
    integer :: i

    do i = 1, n - 2
      y(i) = (x(i) + x(i + 1) + x(i + 2)) / 3
    end do
  end subroutine average

end module filters
