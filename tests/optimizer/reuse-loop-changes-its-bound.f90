! A sum that is kept in a register is stored although the loop has since changed its own bound.
!@ data real(8) :: a(n), total(3)
!@ run call work(a, total, 2, n)
module kernel
contains
  subroutine work(a, total, at, n)
    real(8) :: a(n), total(3)
    integer :: at, left
    left = n + at
    left = left/2
    left = min(left, n)
    do i = 1, left
      total(at) = total(at) + a(i)
      left = left/2 - 1
    end do
  end subroutine
end module
