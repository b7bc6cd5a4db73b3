! A WRITE that a switch turns off leaves the nest to fhoist, and still prints when the switch is on.
! nests: 3 of 7
module switches
  implicit none
  type :: solver
    logical :: trace = .false.
    real :: u(20) = 1
  end type
  integer :: level = 0
contains
  subroutine sweep(a, n, debug, s)
    integer, intent(in) :: n
    real, intent(inout) :: a(n, n)
    logical, intent(inout) :: debug
    class(solver), intent(inout) :: s
    integer :: i, j
    do i = 1, n
      do j = 1, n
        a(i, j) = a(i, j) + i
        if (debug .and. i == j) print *, i, a(i, j)
        if (j == 3 .and. level > 1) then
          print *, 'level', i
        else
          a(i, j) = a(i, j)/2
        end if
      end do
    end do
    do i = 1, n
      if (s%trace) write (*, *) s%u(i)
      s%u(i) = s%u(i) + a(i, 2)
    end do
    do i = 1, n
      if (level > 5) stop
      if (a(i, 1) > 3) exit
      a(i, 3) = i
    end do
    print *, i
    ! The loop turns the switch on.
    do i = 1, n
      if (debug) print *, 'late', i
      debug = a(i, 1) > 8
      a(i, 4) = i
    end do
    associate (flag => s%trace)
      do i = 1, n
        if (s%trace) print *, 'aliased', i
        flag = i == 5
        a(i, 5) = i
      end do
    end associate
    do i = 1, n
      if (level > 1 .or. i == 4) print *, 'sometimes', i
      a(i, 6) = i
    end do
    do i = 1, n
      if (level > 1) print *, a(i, 1)
    end do
  end subroutine
end module

program main
  use switches
  implicit none
  real :: a(20, 20) = 1
  type(solver) :: s
  logical :: debug
  debug = .false.
  call sweep(a, 20, debug, s)
  print *, sum(a), sum(s%u)
  s%trace = .true.
  call sweep(a, 20, debug, s)
  debug = .false.
  level = 2
  call sweep(a, 20, debug, s)
  print *, sum(a), sum(s%u)
end program
