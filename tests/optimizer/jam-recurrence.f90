! A variable that follows from its own last value is worked out ahead for each jammed iteration.
!@ fires jam
!@ data real(8) :: a(n, m), y(n), weight
!@ run call work(a, y, weight, n, m)
module kernel
contains
  subroutine work(a, y, weight, n, m)
    real(8) :: a(n, m), y(n), weight
    do j = 1, m
      do i = 1, n
        y(i) = y(i) + weight*a(i, j)
      end do
      weight = j - weight/2
    end do
  end subroutine
end module
