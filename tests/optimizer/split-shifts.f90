! CSHIFT and EOSHIFT become split ranges, with no temporary.
!@ fires split
!@ loops lacks reserve
!@ data real(8) :: a(n, m), b(n, m)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real(8) :: a(n, m), b(n, m)
    b = cshift(a, 1, 1) + cshift(a, -1, 1) + eoshift(a, 1, dim=2)
  end subroutine
end module
