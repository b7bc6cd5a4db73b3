! A column reads the one before it in reverse.
!@ declines jam depend on each other through `a`
!@ data real(8) :: a(n, 0:m), x(n)
!@ run call work(a, x, n, m)
module kernel
contains
  subroutine work(a, x, n, m)
    real(8) :: a(n, 0:m), x(n)
    do j = 1, m
      do i = 1, n
        a(i, j) = a(n + 1 - i, j - 1)*x(i)
      end do
    end do
  end subroutine
end module
