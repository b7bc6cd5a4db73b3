! Locals that a flag makes static keep their values between calls.
! flags: -fno-automatic
! nests: 3 of 3
module static_locals
contains
  subroutine smooth(a, first)
    real :: a(20), carry, t, previous(20)
    logical :: first
    if (first) carry = 0
    if (first) previous = 0
    do i = 1, 20
      t = a(i) + previous(i)
      carry = carry + t
      previous(i) = t
      a(i) = carry
    end do
  end subroutine

  real function running(x, first)
    logical :: first
    if (first) so_far = 0
    so_far = so_far + x
    running = so_far
  end function

  subroutine accumulate(a, first)
    real :: a(20)
    logical :: first
    do i = 1, 20
      a(i) = running(a(i), first .and. i == 1)
    end do
  end subroutine
end module

use static_locals
real :: a(20)
do i = 1, 20
  a(i) = i
end do
call smooth(a, .true.)
call accumulate(a, .true.)
call smooth(a, .false.)
call accumulate(a, .false.)
print *, a, running(0.0, .false.)
end
