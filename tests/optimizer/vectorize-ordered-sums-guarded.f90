! Three sums share a register, though an arm that is skipped adds to one of them.
!@ avx2,avx512 loops has totals
!@ data real(8) :: a(n), b(n), s(3)
!@ run call work(a, b, s, n)
module kernel
contains
  subroutine work(a, b, s, n)
    real(8) :: a(n), b(n), s(3)
    do i = 1, n
      s(1) = s(1) + a(i)/(2 + b(i))
      s(2) = s(2) - sqrt(abs(b(i)))
      if (a(i) > 0.8) s(3) = s(3) + sqrt(a(i))/(3 + b(i))/(4 + b(i))
    end do
  end subroutine
end module
