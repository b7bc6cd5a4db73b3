! The factors of a small block are written out, although a small pivot ends the work early.
!@ fires unroll
!@ loops lacks for\s
!@ data real(8) :: a(5, 5), b(5, 5)
!@ data integer :: last(2)
!@ run call work(a, 0d0, last(1))
!@ run call work(b, 0.4d0, last(2))
module kernel
contains
  subroutine work(a, least, last)
    real(8) :: a(5, 5), least
    do k = 1, 5
      last = k
      if (abs(a(k, k)) <= least) return
      do i = k + 1, 5
        a(i, k) = a(i, k)/a(k, k)
        do j = k + 1, 5
          a(i, j) = a(i, j) - a(i, k)*a(k, j)
        end do
      end do
    end do
  end subroutine
end module
