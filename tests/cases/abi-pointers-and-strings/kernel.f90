! Pointers, strings, constants and unusual results cross between the compilers, in arguments, components and modules.
module kernel
  use iso_c_binding
  implicit none
  type pt
    real(8) :: x(2); complex(4) :: z; logical(1) :: f; character(3) :: s
  end type
  type holder
    procedure(un), pointer, nopass :: f => null()
    type(pt), pointer :: q(:) => null()
    real, pointer, contiguous :: c(:,:) => null()
  end type
  type(pt), parameter :: origin = pt([1,2],(3,4),.true.,'ab')
  integer, parameter :: tab(0:3) = [5,6,7,8]
  character(2), parameter :: names(2) = ['aa','bb']
  real(8), parameter :: pi = 3.25d0
  type(pt) :: mp(2) = origin
  real, allocatable, target :: ma(:,:)
  real, pointer :: mq(:) => null()
  abstract interface
    integer function un(i)
      integer, intent(in) :: i
    end function
  end interface
  interface
    subroutine hs(a, c, l, z, ch)
      character(*), intent(inout) :: a(:)
      real, contiguous, intent(inout) :: c(:,:)
      logical(1), value :: l
      complex(8), value, optional :: z
      character, value :: ch
    end subroutine
    function hp(n)
      integer, pointer :: hp
    end function
    function hca(n)
      character(n) :: hca(2)
    end function
    function hrec(n)
      import
      type(pt) :: hrec(n)
    end function
    subroutine hptr(p, s)
      import
      type(pt), pointer :: p(:)
      character(:), pointer :: s
    end subroutine
  end interface
contains
  subroutine go(h, r)
    type(holder), intent(inout) :: h
    integer, intent(out) :: r(:)
    character(4), target :: w(4)
    character(:), pointer :: s
    character(3) :: two(2)
    type(pt) :: t(2)
    integer, pointer :: ip
    r = 0
    w = ['abcd','efgh','ijkl','mnop']
    allocate(ma(3,4), source=1.)
    call hs(w(4:1:-2)(2:3), ma(1:3:2,:), .true._1, ch='x')
    call hs(w, ma, .false._1, (1d0,2d0), w(2)(1:1))
    mq => ma(3,4:1:-1); h%c => ma
    r(1) = h%f(3); r(2) = nint(sum(ma))
    ip => hp(4); r(3) = ip; deallocate(ip)
    two = hca(3); r(4) = ichar(two(2)(3:3))
    t = hrec(2); r(5) = nint(t(2)%x(2)+t(2)%z%im)
    allocate(h%q(0:2), source=origin)
    s => w(3)(2:4)
    call hptr(h%q, s)
    r(6) = lbound(h%q,1); r(7) = len(s); r(8) = ichar(s(1:1)); r(9) = ichar(w(4)(2:2))
    h%f => dbl
    r(10) = sum(tab(h%f(0):)) + nint(sum(aimag(h%q%z)))
  end subroutine
  integer function dbl(i)
    integer, intent(in) :: i
    dbl = 2*i
  end function
  function sp(n)
    integer, allocatable :: sp
    integer n
    sp = n
  end function
  function zs(z, k, c) result(o)
    complex(4), value, optional :: z
    logical, value, optional :: k
    character, value :: c
    character(2) :: o
    o = c
    if (present(z)) o(2:2) = char(48+nint(z%im))
    if (present(k)) c = 'q'
    o(1:1) = c
  end function
  function comp(p) result(o)
    type(pt), target :: p(:)
    complex(4), pointer :: o(:)
    o => p%z
  end function
end module
