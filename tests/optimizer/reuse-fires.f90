! An element that a loop sums into stays in a variable.
!@ fires reuse
!@ data real(8) :: a(m, n), y(n)
!@ run call work(a, y, n, m)
module kernel
contains
  subroutine work(a, y, n, m)
    real(8) :: a(m, n), y(n)
    do i = 1, n
      do k = 1, m
        y(i) = y(i) + a(k, i)
      end do
    end do
  end subroutine
end module
