! Each result depends on something that only the module file tells.
subroutine user(r)
  use facade
  use base, only: counter, pt
  use kinds
  use order
  use, intrinsic :: iso_fortran_env, only: int8
  use, intrinsic :: iso_c_binding, only: c_long
  implicit none
  type(address) :: place
  type(key) :: k
  real(dp), intent(out) :: r(35)
  type(point) :: p
  type(pt) :: same_type
  type(record) :: s
  type(child) :: c
  type(handle) :: h
  integer :: i
  r(1:8) = [real(dp) :: tenth, pair(0), lbound(pair, 1), least, most, grid(2,1), aimag(z), lowest]
  r(9) = size(nothing) + len(text)
  r(10) = sum([(i*ichar(text(i:i)), i = 1, len(text))])
  r(11) = merge(sample%b(2), 0., yes)
  same_type = p
  r(12) = same_type%x(2) + ichar(p%tag(2:2)) + merge(1, 0, associated(p%next) .or. allocated(p%k))
  tally = tally + 1
  r(13:15) = [counter, secret%h, bound]
  r(16:17) = [real :: twice(4), twice(0.25)]
  s = 5
  r(18) = .size. (s + sample)
  r(19) = sum(ramp(sample, [3., 4.]))
  r(20:21) = [apply(square, 3.), apply(square, 2., offset=0.5)]
  r(22) = c_abs(-9)
  c%parent = parent(6)
  c%b = 2
  r(23) = c%a*c%b
  r(24) = first + second(2)
  r(25) = table(0,2)
  r(26) = merge(1, 0, c_associated(h%address)) + h%inner%set
  k = key(1)
  r(27:32) = [k == k, k .ne. k, k > k, k >= k, k < k, k .le. k]
  r(33) = sqrt(2._wp) + 10*ip + 100*real32 + 1000*int8 + 10000*c_long
  place = nowhere
  r(34) = merge(1, 0, c_associated(place))
  gain = 2.5
  r(35) = gain
end subroutine
