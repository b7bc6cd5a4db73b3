! Jammed columns are fetched ahead, past the end of the array too, which must not fault.
!@ avx2 fires prefetch
!@ large 700,300
!@ data real(8) :: a(n, m), x(m), y(n)
!@ run call work(a, x, y, n, m)
module kernel
contains
  subroutine work(a, x, y, n, m)
    real(8) :: a(n, m), x(m), y(n)
    do j = 1, m
      do i = 1, n
        y(i) = y(i) + a(i, j)*x(j)
      end do
    end do
  end subroutine
end module
