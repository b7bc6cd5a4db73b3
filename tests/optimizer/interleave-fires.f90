! Jammed columns that share many vectors take turns.
!@ avx2 fires interleave
!@ data real(8) :: u(0:n + 1, 0:m + 1, 0:l + 1), v(n, m, l)
!@ run call work(u, v, n, m, l)
module kernel
contains
  subroutine work(u, v, n, m, l)
    real(8) :: u(0:n + 1, 0:m + 1, 0:l + 1), v(n, m, l)
    do k = 1, l
      do j = 1, m
        do i = 1, n
          v(i, j, k) = sum(u(i - 1:i + 1, j - 1:j + 1, k - 1:k + 1))
        end do
      end do
    end do
  end subroutine
end module
