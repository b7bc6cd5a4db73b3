! Slices that a test finds different are independent; the same slice still runs in order.
!@ remarks has different slices of one array
!@ fires vectorize
!@ data real(8) :: u(0:n + 1, 0:m + 1, 2)
!@ run call work(u, 1, 2, n, m)
!@ run call work(u, 2, 2, n, m)
module kernel
contains
  subroutine work(u, now, new, n, m)
    real(8) :: u(0:n + 1, 0:m + 1, 2)
    do j = 1, m
      do i = 1, n
        u(i, j, new) = u(i - 1, j, now) + u(i, j - 1, now) - u(i, j + 1, now) + u(i, j, now)
      end do
    end do
  end subroutine
end module
