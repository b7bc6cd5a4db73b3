! Module variables, COMMON and SAVEd data exist once, whoever compiles the code that uses them.
! nests: 6 of 6
module state
  implicit none
  private
  public :: sweep, visible, tick
  real :: hidden(32) = 1, visible(32) = 0
contains
  pure real function square(x)
    real, intent(in) :: x
    square = x * x
  end function

  integer function tick()
    integer :: count = 0
    count = count + 1
    tick = count
  end function

  integer function private_tick()
    integer :: count = 0
    count = count + 1
    private_tick = count
  end function

  subroutine sweep()
    real, save :: kept(32) = 5
    integer :: i
    real :: shared(32)
    common /pool/ shared
    print *, tick(), private_tick(), hidden(32), kept(32)
    do i = 1, 32
      hidden(i) = hidden(i) + square(real(i))
      kept(i) = kept(i) + shared(i)
    end do
    print *, 'a public procedure with state'
    do i = 1, 32
      visible(i) = tick()
    end do
    print *, 'a private one'
    do i = 1, 32
      visible(i) = visible(i) + private_tick()
    end do
  end subroutine
end module

block data
  real :: shared(32)
  common /pool/ shared
  data shared /32*3./
end

program main
  use state, only: sweep, renamed => visible
  implicit none
  integer :: i, offset
  offset = 7
  call sweep()
  call sweep()
  print *, renamed(32)
  do i = 1, 32
    renamed(i) = renamed(i) + double(i)
  end do
  print *, renamed(32)
  do i = 1, 32
    renamed(i) = renamed(i) + double(i) + offset
  end do
  print *, renamed(32)
  do i = 1, 32
    renamed(i) = shifted(i)
  end do
  print *, renamed(32)
contains
  integer function double(k)
    integer :: k
    double = 2 * k
  end function
  integer function shifted(k)
    integer :: k
    shifted = k + offset
  end function
end program
