! Tenths are not exact, so their sum keeps its order.
!@ declines count not known to be small whole numbers
!@ data real(8) :: a(n, m), total(1)
!@ run call work(a, total(1), n, m)
module kernel
contains
  subroutine work(a, total, n, m)
    real(8) :: a(n, m), total, open(n, m)
    open = 1
    where (a < 0) open = 0.1d0
    total = sum(open)
    a = a*open
  end subroutine
end module
