! Rows that start anywhere in a line stream only their whole lines, as do outputs that lie otherwise.
!@ avx512 fires stream
!@ avx512 asm has vmovntp[sd]\s+%ymm
!@ sizes 0 5,3 70,4 133,9
!@ large 1203,1000
!@ data real(8) :: u(0:n + 1, m), v(0:n + 1, m), w(n + 1, m)
!@ run call work(u, v, w, n, m)
module kernel
contains
  subroutine work(u, v, w, n, m)
    real(8) :: u(0:n + 1, m), v(0:n + 1, m), w(n + 1, m)
    do j = 1, m
      do i = 1, n
        v(i, j) = u(i - 1, j) + u(i + 1, j)
        w(i, j) = u(i, j)
      end do
    end do
  end subroutine
end module
