! Three loops of jumps: one that counts with its test at the end, one with its test at the top, and one with two ways back.
!@ fires structure
!@ fires vectorize
!@ data real(8) :: a(n + 1), b(n + 1)
!@ run call work(a, b, n + 1)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n), x
    i = 1
10  x = abs(a(i)) + 1
20  if (x < 0.3d0) goto 30
    x = x/2
    goto 20
30  k = 0
40  k = k + 1
    x = x + 0.1d0
    if (x < 0.4d0) goto 40
    x = x*1.25d0
    if (k < 3) goto 40
    b(i) = x + k
    i = i + 1
    if (i <= n) goto 10
  end subroutine
end module
