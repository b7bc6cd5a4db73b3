module shapes
  implicit none
  type, abstract :: shape
    integer :: tag = 7
  contains
    procedure(measure), deferred :: area
    procedure :: describe, grow
    procedure, nopass :: family
    procedure, non_overridable :: twice
    procedure, pass(self) :: scaled_by
    procedure, private :: grow_whole
    generic :: enlarge => grow, grow_whole
    generic :: operator(*) => scaled_by
  end type
  abstract interface
    elemental real function measure(self, unit)
      import
      class(shape), intent(in) :: self
      real, intent(in) :: unit
    end function
  end interface
  type, extends(shape) :: square
    real :: side = 2
  contains
    procedure :: area => square_area
    procedure :: grow => square_grow
  end type
  type, extends(square) :: stack
    real, allocatable :: heights(:)
  contains
    procedure :: area => stack_area
    procedure, nopass :: family => stack_family
  end type
  type scene
    integer(1) :: flag = 1
    class(shape), allocatable :: owned
    class(shape), pointer :: borrowed => null()
    procedure(view), pointer :: show => null()
  end type
  class(shape), allocatable :: kept
contains
  elemental real function square_area(self, unit)
    class(square), intent(in) :: self
    real, intent(in) :: unit
    square_area = self%side**2 * unit
  end function
  elemental real function stack_area(self, unit)
    class(stack), intent(in) :: self
    real, intent(in) :: unit
    stack_area = self%square%area(unit)
    if (allocated(self%heights)) stack_area = stack_area * sum(self%heights)
  end function
  subroutine grow(self, by)
    class(shape), intent(inout) :: self
    real, intent(in) :: by
    self%tag = self%tag + int(by)
  end subroutine
  subroutine square_grow(self, by)
    class(square), intent(inout) :: self
    real, intent(in) :: by
    self%side = self%side + by
  end subroutine
  subroutine grow_whole(self, by)
    class(shape), intent(inout) :: self
    integer, intent(in) :: by
    call self%grow(real(by))
  end subroutine
  function family() result(name)
    character(5) :: name
    name = 'flat'
  end function
  function stack_family() result(name)
    character(5) :: name
    name = 'solid'
  end function
  real function twice(self)
    class(shape), intent(in) :: self
    twice = 2 * self%area(1.0)
  end function
  real function scaled_by(factor, self)
    real, intent(in) :: factor
    class(shape), intent(in) :: self
    scaled_by = self%area(unit=factor)
  end function
  subroutine describe(self, other)
    class(shape), intent(in) :: self
    class(shape), intent(in), optional :: other
    print *, self%tag, self%family(), self%area([1.0, 2.0]), self%twice(), 3.0 * self, self%scaled_by(4.0), present(other)
    select type (self)
    class is (square)
      print *, 'some square', self%side
    class is (stack)
      print *, 'some stack', allocated(self%heights)
    type is (square)
      print *, 'a square', self%side
    class default
      print *, 'something else'
    end select
  end subroutine
  subroutine view(self, title)
    class(scene), intent(in) :: self
    character(*), intent(in) :: title
    print *, title, allocated(self%owned), associated(self%borrowed)
    if (allocated(self%owned)) call self%owned%describe(self%borrowed)
  end subroutine
end module

module lives
  use shapes
  implicit none
contains
  subroutine reset(object)
    class(shape), intent(out) :: object
  end subroutine

  subroutine make(object, kind)
    class(shape), allocatable, intent(out) :: object
    integer, intent(in) :: kind
    if (kind == 1) allocate (square :: object)
    if (kind == 2) allocate (object, source=stack(3, 4.0, [1.0, 2.0]))
  end subroutine

  subroutine fill(object, values)
    class(shape), intent(in) :: object
    real, intent(inout) :: values(:)
    integer :: i
    do i = 1, size(values)
      values(i) = object%area(values(i))
    end do
  end subroutine

  subroutine exercise(given)
    class(shape), intent(inout), target :: given
    class(shape), allocatable :: copy, moved
    class(shape), pointer :: made
    type(scene) :: s
    real :: values(19)
    integer :: i, status
    call given%enlarge(1)
    call given%enlarge(by=0.5)
    values = [(i, i = 1, 19)]
    call fill(given, values)
    print *, sum(values)
    allocate (copy, source=given)
    allocate (copy, mold=given, stat=status)
    call reset(given)
    call given%describe(moved)
    call copy%describe(given)
    call move_alloc(copy, s%owned)
    s%show => view
    call s%show('owning')
    s%borrowed => given
    call s%show(title='borrowing')
    allocate (made, mold=s%owned)
    associate (same => made)
      call same%describe()
    end associate
    deallocate (made)
    call make(kept, 2)
    print *, status /= 0, allocated(copy), associated(made), associated(s%borrowed, given)
  end subroutine

  subroutine assignments()
    class(shape), allocatable :: a, b
    type(square) :: plain(2)
    a = square(1, 5.0)
    call make(b, 1)
    b = a
    call b%describe()
    deallocate (a)
    a = kept
    select type (inner => a)
    type is (stack)
      inner%heights = 5
    end select
    print *, a%area(1.0), kept%area(1.0), plain%area(2.0)
    call exercise(plain(2))
  end subroutine
end module

module unseen
  use shapes
  implicit none
  type, extends(shape) :: disc
    real(8) :: radius = 3
  contains
    procedure :: area => disc_area
  end type
contains
  elemental real function disc_area(self, unit)
    class(disc), intent(in) :: self
    real, intent(in) :: unit
    disc_area = 3 * self%radius**2 * unit
  end function
end module

program main
  use lives
  use unseen
  type(disc) :: d
  type(stack) :: s
  class(shape), allocatable :: made
  s%heights = [1, 2, 3]
  call exercise(d)
  call exercise(s)
  call make(made, 2)
  call exercise(made)
  call assignments()
end program
