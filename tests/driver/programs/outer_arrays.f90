! The host must know that an elemental function reads the array that it is assigned to.
! nests: 0 of 1
module outer_arrays
  implicit none
  real :: a(20) = 1
contains
  elemental real function total(x)
    real, intent(in) :: x
    integer :: i
    namelist /host/ i
    total = x
    do i = 1, 20
      total = total + a(i)
    end do
  end function
end module

program main
  use outer_arrays
  namelist /host/ a
  a = total(a)
  print *, a(1), a(20)
end program
