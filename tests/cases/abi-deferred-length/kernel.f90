! Deferred lengths live in the descriptor under flang, and beside it under gfortran: in arguments, components and modules.
module kernel
  implicit none
  type :: entry
    character(:), allocatable :: name
    integer :: count = 2
    character(3) :: tags(2) = ['abc', 'def']
  end type
  character(:), allocatable :: journal
contains
  subroutine extend(text, more)
    character(:), allocatable, intent(inout) :: text
    character(*), intent(in) :: more
    text = text//trim(adjustl(more))//repeat('!', scan(more, 'aeiou'))
    journal = text(2:)
  end subroutine

  function shout(word) result(loud)
    character(*), intent(in) :: word
    character(:), allocatable :: loud
    integer :: i
    loud = trim(word)
    do i = 1, len(loud)
      if (verify(loud(i:i), 'abcdefghijklmnopqrstuvwxyz') == 0) loud(i:i) = achar(iachar(loud(i:i)) - 32)
    end do
  end function

  subroutine rename(e, other)
    type(entry), intent(inout) :: e
    type(entry), intent(out) :: other
    other = e
    e%name = shout(e%name)//e%tags(2)(2:)
    e%tags = e%tags(2:1:-1)
    e%count = index(e%name, 'e', back=.true.)
  end subroutine

  function initials(words)
    character(*), intent(in) :: words(:)
    character(2) :: initials(size(words))
    initials = words(:)(1:1)//'.'
    where (words > 'three') initials = '**'
  end function
end module
