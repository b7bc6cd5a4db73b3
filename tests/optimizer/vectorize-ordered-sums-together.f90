! The sums of jammed columns share a register, and each keeps its order.
!@ avx2,avx512 fires jam
!@ avx2,avx512 loops has totals
!@ data real(8) :: a(n, m), p(n), q(m), r(m), s(n)
!@ run call work(a, p, q, r, s, n, m)
module kernel
contains
  subroutine work(a, p, q, r, s, n, m)
    real(8) :: a(n, m), p(n), q(m), r(m), s(n)
    do j = 1, m
      do i = 1, n
        s(i) = s(i) + r(j)*a(i, j)
        q(j) = q(j) + a(i, j)*p(i)
      end do
    end do
  end subroutine
end module
