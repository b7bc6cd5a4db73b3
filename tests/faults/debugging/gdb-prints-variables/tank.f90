module limits
  implicit none
  real(8) :: spill_height = 3
  character(:), allocatable :: unit_name
end module

module tank
  use limits
  implicit none
  type :: valve
    integer :: number
    character(4) :: label
    real, allocatable :: history(:)
    type(valve), pointer :: next => null()
  end type
  integer, allocatable :: counts(:, :)
contains
  subroutine fill(level, inflow, title, n, table)
    real(8), intent(inout) :: level(0:)
    real(8), value :: inflow
    character(*), intent(in) :: title
    integer, intent(in) :: n
    integer :: table(2, n), i, depth, width
    integer, save :: calls = 6
    common /size/ depth, width
    real(8) :: before
    real :: work(n)
    real, allocatable :: later(:), never(:)
    character(:), allocatable :: note
    integer, pointer :: odd(:)
    complex :: phase
    logical :: is_full
    type(valve), target :: first, second
    calls = calls + 1
    width = 12
    allocate (counts(-1:0, 2), later(2:4))
    counts = reshape([1, 2, 3, 4], [2, 2])
    later = 1.5
    work = 0.25
    note = title // '!'
    unit_name = 'metre'
    phase = (1, -2)
    allocate (odd(5))
    odd = [1, 2, 3, 4, 5]
    odd => odd(1::2)
    first = valve(1, 'left', [0.5, 2.0], second)
    second%number = 2
    do i = 0, ubound(level, 1)
      before = level(i)
      is_full = before > 2
      level(i) = min(spill_height, before + sqrt(inflow))
    end do
    table(1, 1) = cubed(calls)
  end subroutine

  integer function cubed(side)
    integer, intent(in) :: side
    cubed = side**3
  end function
end module
