! Several rows of a wavefront run together.
!@ fires skew
!@ data real(8) :: u(0:n + 1, 0:m + 1)
!@ run call work(u, n, m)
module kernel
contains
  subroutine work(u, n, m)
    real(8) :: u(0:n + 1, 0:m + 1)
    do j = 1, m
      do i = 1, n
        u(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/4
      end do
    end do
  end subroutine
end module
