! The loop that walks along memory moves to the inside.
!@ fires interchange
!@ data real(8) :: a(n, m), b(n, m)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real(8) :: a(n, m), b(n, m)
    do i = 1, n
      do j = 1, m
        a(i, j) = a(i, j) + 2*b(i, j)
      end do
    end do
  end subroutine
end module
