! The work array is filled up to one limit and read up to another, and a variable is set only if an inner loop runs.
!@ fires privatize
!@ data real(8) :: a(n, m + l), w(m + l)
!@ run call work(a, w, n, m, l)
module kernel
contains
  subroutine work(a, w, n, m, l)
    real(8) :: a(n, m + l), w(m + l), t, u
    u = 0
    do i = 1, n
      t = 1
      do k = 1, m
        u = 3 + t*a(i, k)
        t = 1/u
        w(k) = t
      end do
      do k = l, 1, -1
        t = (u - w(k))/(3 + t*t)
        a(i, k) = t
      end do
    end do
  end subroutine
end module
