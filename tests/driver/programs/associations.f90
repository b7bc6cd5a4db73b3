! One object has several names, or a call would not hand it over as it is. NAMELIST keeps each procedure with the host.
! nests: 7 of 12
module associations
  implicit none
  integer :: unused
  type state
    real :: depth, speed
  end type
  type cell
    integer :: id
    type(state) :: now
  end type
  type field
    real, pointer :: u(:)
  end type
  type list
    type(state), allocatable :: items(:)
  end type
  procedure(), pointer :: callback
contains
  subroutine bump(f, i)
    type(field), intent(in) :: f
    integer, intent(in) :: i
    f%u(i) = f%u(i) + 1
  end subroutine

  subroutine through_a_record(n)
    integer :: n, i
    type(field) :: f
    real :: before
    namelist /host/ unused
    allocate (f%u(n), source=0.0)
    print *, 'start'
    before = f%u(3)
    do i = 1, n
      call bump(f, i)
    end do
    print *, f%u(3) - before
  end subroutine

  pure real function through_a_pointer(n)
    integer, intent(in) :: n
    integer :: i
    real, target :: a(100)
    real, pointer :: p(:)
    namelist /host/ unused
    a(3) = 1
    do i = 1, n
      p => a
      p(i) = i
    end do
    through_a_pointer = a(3)
  end function

  subroutine parts_of_records(grid)
    type(cell), target :: grid(100)
    type(state), pointer :: s(:)
    real, pointer :: depths(:)
    integer :: i
    namelist /host/ unused
    s => grid%now
    do i = 2, 100
      s(i)%depth = s(i - 1)%depth + 1
      grid(i)%now%speed = 2 * grid(i)%now%depth
    end do
    print *, grid(100)%now
    depths => grid%now%depth
    do i = 1, 100
      depths(i) = depths(i) + grid(i)%now%speed
    end do
    print *, grid(100)%now
    associate (d => depths)
      print *, d(1)
      do i = 1, 100
        d(i) = d(i) + i
      end do
    end associate
    print *, grid(100)%now
  end subroutine

  subroutine two_types(n, out)
    integer :: n, i, counts(400)
    double precision :: work(200), out(n)
    equivalence (work, counts)
    namelist /host/ unused
    do i = 1, n
      counts(i) = i
    end do
    print *, 'start'
    do i = 1, n
      out(i) = counts(i)
    end do
    do i = 1, n
      work(i) = out(i) / 2
    end do
    print *, sum(out), work(n)
  end subroutine

  subroutine moved_under_another_name(one, other)
    type(list), target :: one
    type(list) :: other
    type(list), pointer :: alias
    integer :: i
    namelist /host/ unused
    alias => one
    print *, 'start'
    do i = 1, 20
      if (i == 2) alias = other
      one%items(1)%depth = one%items(1)%depth + 1
    end do
    print *, one%items(1)%depth
  end subroutine

  function ramp(n)
    integer :: n, i
    real :: ramp(n)
    namelist /host/ unused
    do i = 1, n
      ramp(i) = i
    end do
  end function

  subroutine explain(a, why)
    real :: a(:)
    character(:), allocatable, optional :: why
    integer :: i
    namelist /host/ unused
    do i = 1, size(a)
      if (a(i) < 0 .and. present(why)) why = 'negative'
    end do
  end subroutine

  subroutine relay()
    call notify()
  end subroutine

  subroutine called_back(a)
    real :: a(40), factor
    integer :: i
    namelist /host/ unused
    callback => double
    factor = 1
    print *, 'start'
    do i = 1, 20
      call relay()
      a(i) = factor
    end do
    print *, a(20)
  contains
    subroutine double()
      factor = 2 * factor
    end subroutine
  end subroutine
end module

subroutine notify()
  use associations
  call callback()
end subroutine

program main
  use associations
  type(cell), target :: grid(100)
  type(list), target :: one, other
  double precision :: out(200)
  real :: table(2, 40)
  character(:), allocatable :: why
  call through_a_record(100)
  print *, through_a_pointer(100)
  grid = cell(0, state(1, 0))
  call parts_of_records(grid)
  call two_types(200, out)
  allocate (one%items(1), source=state(1, 1))
  allocate (other%items(5000), source=state(100, 100))
  call moved_under_another_name(one, other)
  table = -1
  table(1, :) = ramp(40)
  print *, table(:, 40)
  call explain(table(2, :), why)
  print *, why
  call called_back(table)
end program
