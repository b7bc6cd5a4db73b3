! A nest that only streams has nothing to keep in cache.
!@ declines tile no wide array across its rows
!@ data real(8) :: a(n, m), b(n, m)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real(8) :: a(n, m), b(n, m)
    do j = 1, m
      do i = 1, n
        a(i, j) = a(i, j) + b(i, j)
      end do
    end do
  end subroutine
end module
