! Each arm of a test fills the work array, and its first element is read only if the loop has run.
!@ avx2,avx512 fires privatize
!@ data real(8) :: a(n, m + 1), w(m + 1)
!@ run call work(a, w, n, m)
module kernel
contains
  subroutine work(a, w, n, m)
    real(8) :: a(n, m + 1), w(m + 1), t
    do i = 1, n
      do k = 1, m
        if (a(i, k) < 0) then
          w(k) = 3 - a(i, k)
        else
          w(k) = 3 + sqrt(a(i, k))
        end if
      end do
      t = w(1)
      do k = m, 1, -1
        t = w(k)/(3 + t*t)
        a(i, k) = t
      end do
    end do
  end subroutine
end module
