! One computed subscript still has rows and columns, unless a neighbour can lie in the row before.
!@ avx2 fires skew
!@ data real(8) :: u(n*m + 1), v(0:n*m + 1)
!@ run call work(u, n, m)
!@ run call wraps(v, n, m)
module kernel
contains
  subroutine work(u, n, m)
    real(8) :: u(*)
    do j = 2, m
      do i = 2, n
        ij = (j - 1)*n + i
        u(ij) = (u(ij - 1) + u(ij - n))/(2 + u(ij)**2)
      end do
    end do
  end subroutine
  subroutine wraps(u, n, m)
    real(8) :: u(0:*)
    do j = 2, m
      do i = 1, n
        ij = (j - 1)*n + i
        u(ij) = (u(ij - 1) + u(ij - n))/(2 + u(ij)**2)
      end do
    end do
  end subroutine
end module
