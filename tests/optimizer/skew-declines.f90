! Each row reads the one before backwards, so it needs all of it.
!@ declines skew depend on each other through `u`
!@ data real(8) :: u(0:n, 0:m)
!@ run call work(u, n, m)
module kernel
contains
  subroutine work(u, n, m)
    real(8) :: u(0:n, 0:m)
    do j = 1, m
      do i = 1, n
        u(i, j) = (u(i - 1, j) + u(n - i, j - 1))/2
      end do
    end do
  end subroutine
end module
