! Independent recurrences run side by side.
!@ fires vectorize
!@ remarks has through the loops inside it
!@ data real(8) :: a(m, n), b(m, n)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real(8) :: a(m, n), b(m, n)
    do j = 1, n
      do k = 2, m
        a(k, j) = (a(k, j) - a(k - 1, j))/(2 + b(k, j))
      end do
    end do
  end subroutine
end module
