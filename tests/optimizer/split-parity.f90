! A test of parity becomes a step, unless MOD could be negative or the wanted value is no parity.
!@ remarks has parity became a step
!@ data real(8) :: a(-3:n)
!@ run call work(a, 3, 0, n)
!@ run call work(a, 4, 1, n)
!@ run call work(a, 0, 1, n)
!@ run call work(a, 5, 2, n)
!@ run call work(a, -9, -1, n)
module kernel
contains
  subroutine work(a, shift, colour, n)
    real(8) :: a(-3:n)
    integer :: shift, colour
    do i = -2, n
      if (mod(i + shift, 2) == colour) a(i) = a(i) + a(i - 1)
    end do
    do i = -2, n - 3
      if (modulo(i + shift, 2) /= colour) a(i) = 2*a(i)
    end do
  end subroutine
end module
