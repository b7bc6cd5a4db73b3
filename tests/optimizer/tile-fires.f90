! A transposition goes block by block.
!@ fires tile
!@ sizes 0 1 5,3 67,35 9,300 600,3
!@ large 1031,261
!@ data real(8) :: a(n, m), b(m, n)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real(8) :: a(n, m), b(m, n)
    do j = 1, m
      do i = 1, n
        a(i, j) = a(i, j) + b(j, i)
      end do
    end do
  end subroutine
end module
