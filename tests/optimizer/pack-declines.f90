! Each element of the matrix is read once, so a copy cannot pay.
!@ declines pack no loop inside it reads the same operands again
!@ data real(8) :: a(m, n), x(m), y(n)
!@ run call work(a, x, y, n, m)
module kernel
contains
  subroutine work(a, x, y, n, m)
    real(8) :: a(m, n), x(m), y(n)
    do i = 1, n
      y(i) = dot_product(a(:, i), x)
    end do
  end subroutine
end module
