C     EQUIVALENCE and ENTRY stay with the host, and their nests do not.
C     nests: 5 of 6
      module pool
        real flat(100), square(10, 10)
        equivalence (flat, square)
      end module

      subroutine fill(a, n, b)
      use pool
      dimension a(n), b(n), w(41), v(40)
      equivalence (w(2), v(1))
      w(1) = 1
      do 10 i = 1, n
        v(i) = w(i) + a(i)
   10 continue
      print *, w
      do 20 i = 1, 100
        flat(i) = i
   20 continue
      print *, square(3, 3)
      do 30 i = 1, 99
        flat(i + 1) = flat(i + 1) + square(mod(i - 1, 10) + 1, 1)
   30 continue
      print *, square
      entry again(a, n)
      do 40 i = 1, n
        a(i) = a(i)*2 + i
   40 continue
      print *, i
      do 50 i = 1, n
        if (a(i) .lt. 0) a(i) = b(1)
   50 continue
      end

      function total(a, n)
      dimension a(n)
      entry other(n, a)
      total = 0
      do 10 i = 1, n
        total = total + a(i)
   10 continue
      end

      dimension a(40), b(40)
      data a/40*1./, b/40*2./
      call fill(a, 40, b)
      call again(a, 40)
      print *, a, total(a, 40), other(20, a)
      end
