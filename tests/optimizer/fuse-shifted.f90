! The second nest lags a column behind the first.
!@ fires fuse
!@ data real(8) :: u(n, 0:m + 1), t(n, m)
!@ run call work(u, t, n, m)
module kernel
contains
  subroutine work(u, t, n, m)
    real(8) :: u(n, 0:m + 1), t(n, m)
    do j = 1, m
      t(:, j) = u(:, j - 1) + u(:, j + 1)
    end do
    do j = 1, m
      u(:, j) = t(:, j)
    end do
  end subroutine
end module
