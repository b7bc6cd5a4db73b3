! An inlined callee takes a strided row as it is, and its saved variable is shared with its own code.
!@ fires inline
!@ loops lacks packed
!@ data real(8) :: a(n, m), b(n, m)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real(8) :: a(n, m), b(n, m)
    do i = 1, n
      call accumulate(m, a(i, :), b(i, :))
    end do
  end subroutine

  subroutine accumulate(m, x, y)
    real(8) :: x(m), y(*)
    real(8), save :: factor = 0.5d0
    do j = 2, m
      x(j) = x(j) + factor*x(j - 1)*y(j)
    end do
  end subroutine
end module
