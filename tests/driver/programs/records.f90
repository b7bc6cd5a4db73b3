! Nests reach the components of records, polymorphic or not, and associate names.
! nests: 12 of 15
module meshes
  implicit none
  type cell
    real :: mass = 1, speed(3) = 2
  end type
  type level
    integer :: n = 24
  contains
    procedure, nopass :: cells_in
  end type
  type, abstract :: base
    real, allocatable :: u(:)
    integer :: n = 24
  end type
  type, extends(base) :: mesh
    type(cell), allocatable :: cells(:)
    class(mesh), pointer :: coarse => null()
    real, pointer :: view(:) => null()
  contains
    procedure :: fill, restrict, shift, total
  end type
contains
  subroutine fill(this)
    class(mesh), intent(inout) :: this
    integer :: i
    allocate (this%u(0:this%n), this%cells(2:this%n))
    do i = 0, this%n
      this%u(i) = i
    end do
    do i = 2, this%n
      this%cells(i)%mass = this%u(i) * this%cells(i)%speed(2)
    end do
  end subroutine

  subroutine restrict(this, n)
    class(mesh), intent(in) :: this
    integer :: i, n
    do i = 1, n
      this%coarse%u(i) = this%u(2 * i)
    end do
  end subroutine

  subroutine shift(this)
    class(mesh), intent(inout) :: this
    integer :: i
    associate (ahead => this%u(1:), whole => this%u, scale => 2 * this%n)
      print *, scale
      do i = 1, this%n
        ahead(i) = whole(i - 1) + scale
      end do
      print *, ahead(this%n)
      do i = 1, this%n
        ahead(i) = this%u(i - 1) + 1
      end do
    end associate
  end subroutine

  pure real function total(this)
    class(mesh), intent(in) :: this
    integer :: i
    total = 0
    do i = 2, this%n
      total = total + this%u(i) + this%cells(i)%mass
    end do
  end function

  subroutine number(levels)
    type(level), intent(inout) :: levels(0:)
    integer :: i
    if (size(levels) == 0) stop
    do i = 0, ubound(levels, 1)
      levels(i)%n = i + cells_in(levels(0))
    end do
  end subroutine

  subroutine walk(cells)
    type(cell), allocatable, target :: cells(:)
    type(cell), pointer :: each, heaviest
    real, pointer :: speed(:)
    integer :: i
    do i = lbound(cells, 1), size(cells)
      each => cells(i)
      speed => each%speed(2:)
      speed = each%mass + i
    end do
    print *, cells(9)
    heaviest => cells(2)
    do i = 3, ubound(cells, 1)
      if (cells(i)%mass > heaviest%mass) heaviest => cells(i)
    end do
    print *, heaviest%mass
    do i = 2, size(cells)
      heaviest%mass = heaviest%mass + cells(i)%mass
    end do
    print *, heaviest%mass
  end subroutine

  pure integer function cells_in(one)
    type(level), intent(in) :: one
    cells_in = one%n - 1
  end function
end module

program records
  use meshes
  implicit none
  type(mesh), target :: fine, coarse
  type(cell) :: cells(20)
  type(level) :: levels(0:39), top
  integer :: i

  call fine%fill()
  call coarse%fill()
  call fine%restrict(0)
  fine%coarse => coarse
  call fine%restrict(12)
  call fine%shift()
  print *, fine%total(), coarse%total()

  fine%view => fine%u
  do i = 1, 24
    fine%view(i) = fine%u(i - 1) * 2 - i
  end do
  print *, fine%u(24)
  do i = 2, 20
    cells(i) = cells(i - 1)
    cells(i)%speed = cells(i)%speed + i
  end do
  print *, cells(20)
  call number(levels(39:0:-2))
  do i = 0, 39
    top%n = cells_in(top) + levels(i)%n
  end do
  print *, levels(1)%n, levels(2)%n, top%n
  associate (masses => cells%mass)
    print *, masses(1)
    do i = 2, 20
      masses(i) = cells(i - 1)%mass + 1
    end do
  end associate
  print *, cells(20)%mass
  call walk(fine%cells)
  block
    type holder
      type(cell), pointer :: some(:)
    end type
    type(holder) :: h
    h%some => fine%cells(24:2:-1)
    print *, size(h%some)
    do i = 1, 23
      h%some(i)%mass = i
    end do
    print *, fine%cells(2)%mass
  end block
end program
