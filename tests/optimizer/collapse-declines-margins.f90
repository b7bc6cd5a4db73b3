! A row has one element more than the loop touches, so no test is spent on it.
!@ declines collapse gaps between its rows
!@ data real(8) :: a(0:n, m), b(0:n, m)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real(8) :: a(0:n, m), b(0:n, m)
    do j = 1, m
      do i = 1, n
        a(i, j) = 2*b(i, j)
      end do
    end do
  end subroutine
end module
