subroutine hs(a, c, l, z, ch)
  character(*), intent(inout) :: a(:)
  real, contiguous, intent(inout) :: c(:,:)
  logical(1), value :: l
  complex(8), value, optional :: z
  character, value :: ch
  print '(*(g0,1x))', size(a), l, shape(c)
  c = c + 1
end subroutine
function hp(n)
  integer, pointer :: hp
  allocate(hp); hp = n*n
end function
function hca(n)
  character(n) :: hca(2)
  hca = ['abcdef','ghijkl']
end function
function hrec(n)
  use kernel, only: pt, origin
  type(pt) :: hrec(n)
  hrec = origin
end function
subroutine hptr(p, s)
  use kernel, only: pt
  type(pt), pointer :: p(:)
  character(:), pointer :: s
  print '(*(g0,1x))', lbound(p), p(1)%s, s
  deallocate(p); allocate(p(5:6)); p%z = (1,2)
  s => s(2:)
end subroutine
program main
  use kernel
  type(holder) :: h
  integer :: r(10), i
  type(pt), target :: t(3)
  complex, pointer :: o(:)
  h%f => dbl
  call go(h, r)
  print '(*(g0,1x))', r, nint(mq), shape(h%c), h%f(4), sp(9), (tab(i), names(1+i/2), i=0,3), mp(2)%s, nint(mp(1)%z%im)
  print '(*(g0,1x))', zs(c='a'), zs((1.,2.), c='b')
  t = origin; t(2)%z = 9
  o => comp(t)
  print '(*(g0,1x))', nint(real(o))
  call show(origin, pi, tab)
contains
  subroutine show(o, p, t)
    type(pt) :: o; real(8) :: p; integer :: t(:)
    print '(*(g0,1x))', o%s, nint(p), t
  end subroutine
end program
