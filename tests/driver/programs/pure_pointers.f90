! A pure procedure may not pass on a pointer that it was given, so its nests get what that points to, if it is contiguous.
! nests: 2 of 4
module pure_pointers
  implicit none
  type :: view
    real, pointer :: u(:) => null(), scale => null()
    real, pointer, contiguous :: v(:) => null()
    character(:), pointer :: text => null()
  end type
  real, pointer :: shared(:)
contains
  pure real function weighted(s, p) result(total)
    class(view), intent(in) :: s
    real, pointer, intent(in) :: p(:)
    integer :: i
    total = 0
    do i = lbound(p, 1), ubound(p, 1)
      if (i > 30) total = total + s%v(i)
      total = total + s%u(i + 2)*p(i)*s%scale + shared(1) + len(s%text)
    end do
  end function

  pure subroutine double(s)
    class(view), intent(inout) :: s
    integer :: i
    do i = lbound(s%v, 1), ubound(s%v, 1)
      s%v(i) = 2*s%v(i) + s%scale
    end do
  end subroutine

  pure integer function counted(s)
    class(view), intent(in) :: s
    integer :: i
    counted = 0
    do i = 1, 20
      if (associated(s%v)) counted = counted + i
    end do
  end function
end module

program main
  use pure_pointers
  implicit none
  real, target :: data(60)
  character(5), target :: text = 'hello'
  real, pointer :: p(:)
  type(view) :: s
  integer :: i
  do i = 1, 60
    data(i) = i
  end do
  s%u(2:) => data(::2)
  s%scale => data(4)
  s%text => text
  shared => data(7:)
  p(0:) => data(20:1:-1)
  print *, weighted(s, p), counted(s)
  s%v => data(2:)
  print *, weighted(s, p), counted(s)
  call double(s)
  print *, data
end program
