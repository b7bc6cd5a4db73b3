! A sum of flags is exact in any order.
!@ fires count
!@ data real(8) :: a(n, m), total(1)
!@ run call work(a, total(1), n, m)
module kernel
contains
  subroutine work(a, total, n, m)
    real(8) :: a(n, m), total, open(n, m)
    open = 1
    where (a < 0) open = 0
    total = sum(open)
    a = a*open
  end subroutine
end module
