! A stencil whose planes outgrow the cache runs in strips of rows.
!@ avx2 fires tile
!@ large 300,150,3
!@ data real(8) :: u(0:n + 1, 0:m + 1, 0:l + 1), v(n, m, l)
!@ run call work(u, v, n, m, l)
module kernel
contains
  subroutine work(u, v, n, m, l)
    real(8) :: u(0:n + 1, 0:m + 1, 0:l + 1), v(n, m, l)
    do k = 1, l
      do j = 1, m
        do i = 1, n
          v(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1)
        end do
      end do
    end do
  end subroutine
end module
