! Each row starts from the end of the row before.
!@ declines distribute across which nothing leads back
!@ data real(8) :: a(n, m), y(0:n)
!@ run call work(a, y, n, m)
module kernel
contains
  subroutine work(a, y, n, m)
    real(8) :: a(n, m), y(0:n)
    do i = 1, n
      y(i) = y(i - 1)/2
      do j = 1, m
        y(i) = y(i) + a(i, j)
      end do
    end do
  end subroutine
end module
