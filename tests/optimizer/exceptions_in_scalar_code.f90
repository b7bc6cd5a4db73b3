! No operation runs ahead of its test or its loop, or in a spare lane of a vector that LLVM makes of scalars.
!@ data real :: p(3), q(3), r(3), u(2), v(2)
!@ data real(8) :: a(n, m), x(4), y(4), zero
!@ declare integer :: none
!@ run zero = 0
!@ run none = 0
!@ run call short(p, q, r, u, v)
!@ run call chained(u, v, 1e30)
!@ run y(2) = 0
!@ run call mixed(x, y)
!@ run call replaced(x(3), zero)
!@ run call skipped(a, zero, n, m, none)
module kernel
contains
  subroutine short(p, q, r, u, v)
    real :: p(3), q(3), r(3), u(2), v(2)
    r = p/q
    u = sqrt(abs(u/v) - u/v*0.5)
  end subroutine
  ! The upper lanes of a pair must stay copies all along a chain.
  subroutine chained(u, v, large)
    real :: u(2), v(2), large
    u = ((u*v + large)/v(2:1:-1) - u)/[large, v(1)]/[v(2), large]
  end subroutine
  ! Neighbours take different operations.
  subroutine mixed(x, y)
    real(8) :: x(4), y(4)
    x(1) = (x(1)/y(1) + 1)*x(1)
    x(2) = (x(2)*y(2) + 1)*x(2)
    x(3) = (x(3)/y(3) + 1)*x(3)
    x(4) = (x(4)*y(4) + 1)*x(4)
  end subroutine
  subroutine replaced(x, divisor)
    real(8) :: x, divisor, t
    t = divisor
    if (t == 0) t = 1
    x = x/t
    if (divisor > 0) x = x + log(divisor)
  end subroutine
  subroutine skipped(a, zero, n, m, none)
    real(8) :: a(n, m), zero
    do j = 1, m
      do i = 1, min(n, none)
        a(i, j) = a(i, j)*(1/zero)
      end do
      do i = 2, n
        if (a(i - 1, j) > 5) a(i, j) = sqrt(zero - 1) + log(zero)
      end do
    end do
  end subroutine
end module
