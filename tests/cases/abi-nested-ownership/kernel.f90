! Records that own records are copied deeply, moved and freed, on whichever side made them.
module kernel
  implicit none
  type :: row
    integer, allocatable :: v(:)
  end type
  type :: table
    type(row), allocatable :: rows(:)
    type(row) :: totals(2)
  end type
  type :: link
    integer :: value = 0
    type(link), pointer :: next => null()
  end type
contains
  function staircase(n) result(t)
    integer, intent(in) :: n
    type(table) :: t
    integer :: i, j
    t%rows = [(row([(i*j, j=1, i)]), i=1, n)]
    t%totals(2) = t%rows(n)
  end function

  subroutine shuffle(t, copy)
    type(table), intent(inout) :: t
    type(table), intent(out) :: copy
    copy = t
    t = t
    t%rows = t%rows(size(t%rows):1:-1)
    t%rows = [t%rows, t%totals(2)]
    t%rows(1)%v = t%rows(1)%v + t%rows(2)%v(1)
    call move_alloc(t%rows(2)%v, t%totals(1)%v)
    t%totals(1)%v(1) = -t%totals(1)%v(1)
  end subroutine

  integer function listed(n)
    integer, intent(in) :: n
    type(link), pointer :: head, node
    integer :: i
    nullify (head)
    do i = 1, n
      allocate (node)
      node = link(i, head)
      head => node
    end do
    listed = 0
    do while (associated(head))
      listed = 10*listed + head%value
      node => head
      head => head%next
      deallocate (node)
    end do
  end function

  integer function swapped(steps)
    integer, intent(in) :: steps
    integer, allocatable :: old(:), new(:), spare(:)
    integer :: step
    allocate (old(0:9), new(0:9), source=1)
    do step = 1, steps
      new(1:) = old(1:) + old(:8)
      call move_alloc(old, spare)
      call move_alloc(new, old)
      call move_alloc(spare, new)
    end do
    swapped = sum(old)
  end function
end module
