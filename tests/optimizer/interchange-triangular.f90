! Triangular bounds are solved for the new order.
!@ fires interchange
!@ data real(8) :: a(n, n), b(n, n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n, n), b(n, n)
    do i = 1, n
      do j = i, n
        a(i, j) = a(i, j) + b(i, j)
      end do
    end do
  end subroutine
end module
