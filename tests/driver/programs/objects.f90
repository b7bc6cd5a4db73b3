! Records that hold CLASS components or have finalizers, and the names that ASSOCIATE and SELECT TYPE give them.
! nests: 9 of 13
module objects
  implicit none
  type :: grid
    integer :: n = 20
    real(8) :: dx = 0.5d0
  end type
  type, extends(grid) :: stretched
    real(8), allocatable :: ratio(:)
  end type
  type :: field
    character(:), allocatable :: name
    class(grid), pointer :: g => null()
    class(grid), allocatable :: levels(:, :)
    type(field), allocatable :: next
    procedure(describe), pointer :: hook => null()
    real(8), allocatable :: v(:)
    real(8) :: scale = 2
  end type
  type :: counted
    real(8) :: v(20) = 1
  contains
    final :: finish
  end type
  type :: anything
    class(*), allocatable :: payload
    real(8) :: weight = 3
  end type
  type :: link
    type(field), pointer :: f
    type(anything), pointer :: a
  end type
  type :: model
    type(field), allocatable :: fields(:)
    type(counted) :: stages(3)
    class(grid), allocatable :: mesh
  end type
  class(grid), allocatable :: shared
  integer :: finished = 0
contains
  subroutine finish(self)
    type(counted), intent(inout) :: self
    finished = finished + int(self%v(1))
  end subroutine

  subroutine describe(self)
    class(field), intent(in) :: self
    print *, self%scale
  end subroutine

  subroutine step(self)
    class(model), intent(inout) :: self
    integer :: i, k
    do k = 1, size(self%fields)
      if (.not. associated(self%fields(k)%g)) cycle
      do i = 1, self%fields(k)%g%n
        self%fields(k)%v(i) = self%fields(k)%scale*self%fields(k)%g%dx + self%stages(k)%v(i)*shared%dx + i
      end do
    end do
    associate (f => self%fields(1), mesh => self%mesh)
      print *, f%name
      do i = 2, mesh%n
        f%v(i) = self%fields(1)%v(i - 1) + mesh%dx
      end do
    end associate
    select type (mesh => self%mesh)
    type is (grid)
      do i = 1, mesh%n
        self%stages(1)%v(i) = mesh%dx
      end do
    class is (stretched)
      do i = 2, mesh%n
        mesh%dx = mesh%dx + mesh%ratio(i)
        self%stages(1)%v(i) = self%mesh%dx
      end do
    end select
  end subroutine

  subroutine widen(grids)
    class(grid), intent(inout) :: grids(:)
    integer :: i
    do i = 1, size(grids)
      grids(i)%dx = i
    end do
    select type (grids)
    type is (stretched)
      do i = 1, size(grids)
        grids(i)%ratio = [grids(i)%dx, 2d0]
      end do
    end select
  end subroutine

  subroutine follow(links, total)
    type(link), intent(in) :: links(:)
    real(8), intent(out) :: total(20)
    integer :: i
    do i = 1, 20
      total(i) = links(i)%f%scale + links(i)%f%next%scale
    end do
    print *, sum(total)
    do i = 1, 20
      total(i) = links(i)%a%weight
    end do
    print *, sum(total)
    do i = 1, 20
      block
        type(counted) :: temporary
        temporary%v(1) = i
      end block
    end do
  end subroutine
end module

program main
  use objects
  use iso_c_binding
  implicit none
  type(model), target :: m
  type(stretched), target :: s, many(40)
  type(anything), target :: a
  type(link) :: links(20)
  type(field) :: named
  real(8) :: total(20)
  type(c_ptr) :: address
  real(8), pointer :: seen
  integer :: k
  s%ratio = [(0.25d0*k, k = 1, 20)]
  allocate (m%mesh, shared, source=s)
  allocate (m%fields(3))
  do k = 1, 3
    allocate (m%fields(k)%v(20), source=-1d0)
    m%fields(k)%scale = m%fields(k)%scale + sum(s%ratio(:k))
  end do
  m%fields(1)%name = 'first'
  m%fields(1)%g => s
  m%fields(3)%g => m%mesh
  allocate (m%fields(3)%next)
  m%fields(2)%hook => describe
  call m%fields(2)%hook()
  call step(m)
  print *, m%fields(1)%v, m%fields(2)%v, m%fields(3)%v, m%stages(1)%v
  call widen(many(::2))
  print *, many%dx, many(39)%ratio
  links = link(m%fields(3), a)
  finished = 0
  call follow(links, total)
  print *, finished
  do k = 1, 20
    total(k) = shared%dx*k
  end do
  print *, total
  do k = 1, 20
    m%fields(1)%name = m%fields(1)%name//'+'
    named%name = repeat('ab', k)
  end do
  print *, m%fields(1)%name, named%name
  address = c_loc(a%weight)
  print *, c_associated(address)
  do k = 1, 20
    call c_f_pointer(address, seen)
    if (c_associated(address)) total(k) = seen*k
  end do
  print *, total
end program
