! Boundary cases leave the loop.
!@ fires split
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    do i = 1, n
      b(i) = a(min(i + 1, n))
      if (i > 1) b(i) = b(i) - a(i - 1)
    end do
  end subroutine
end module
