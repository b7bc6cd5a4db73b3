! The columns share a work array that the caller reads afterwards, so the last column runs on the array itself.
!@ fires privatize
!@ remarks has through the loops inside it
!@ data real(8) :: a(n, m), b(n, m), w(m)
!@ run call work(a, b, w, n, m)
module kernel
contains
  subroutine work(a, b, w, n, m)
    real(8) :: a(n, m), b(n, m), w(*), t
    do i = 1, n
      t = 1
      do k = 1, m
        t = 1/(3 + t*b(i, k))
        if (t > 0.3d0) then
          w(k) = t
        else
          w(k) = -t
        end if
      end do
      do k = m - 1, 1, -1
        a(i, k) = (a(i, k) - w(min(k + 2, m))*a(i, k + 1))/(2 + w(1))
      end do
    end do
  end subroutine
end module
