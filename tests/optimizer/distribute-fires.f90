! An imperfect nest is cut into perfect ones, which are then interchanged.
!@ flags -O3 --disable=vectorize
!@ fires distribute
!@ fires interchange
!@ data real(8) :: a(n, m), y(n)
!@ run call work(a, y, n, m)
module kernel
contains
  subroutine work(a, y, n, m)
    real(8) :: a(n, m), y(n), s
    do i = 1, n
      s = 0
      do j = 1, m
        s = s + a(i, j)
      end do
      y(i) = s
    end do
  end subroutine
end module
