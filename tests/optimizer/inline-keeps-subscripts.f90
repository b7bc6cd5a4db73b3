! A block that an element starts is reached with its array's own subscripts, so the calls leave one nest.
!@ flags -O3 --plan=k:lanes8
!@ fires inline
!@ avx512 fires vectorize
!@ loops lacks call .*(scale|combine)\(
!@ data real(8) :: a(3, 3, n), b(3, n), c(n)
!@ run call work(a, b, c, n)
module kernel
contains
  subroutine work(a, b, c, n)
    real(8) :: a(3, 3, n), b(3, n), c(n)
    do k = 1, n
      call combine(a(1, 1, k), b(1, k), c(k))
    end do
  end subroutine

  subroutine combine(block, column, total)
    real(8) :: block(3, 3), column(3), total
    do j = 1, 3
      call scale(block(1, j), column(j))
    end do
    total = block(1, 1) + block(2, 3)
  end subroutine

  subroutine scale(x, factor)
    real(8) :: x(3), factor
    x = factor*x
  end subroutine
end module
