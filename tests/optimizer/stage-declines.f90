! Only some iterations store to their column, so none may write it back.
!@ fires privatize
!@ declines stage `t` has a column that an iteration may not
!@ data real(8) :: t(m + 3, n), w(m + 3), s(n)
!@ run call work(t, w, s, n, m + 3)
module kernel
contains
  subroutine work(t, w, s, n, m)
    real(8) :: t(m, n), w(m), s(n), pivot
    do i = 1, n
      pivot = 2
      do k = 1, m
        w(k) = 1/pivot
        pivot = sqrt(3 + t(k, i)**2/(2 + w(k)))
      end do
      do k = m, 1, -1
        pivot = (t(k, i) + w(k))/sqrt(2 + pivot**2)
        if (pivot > 1) t(k, i) = pivot
      end do
      s(i) = pivot
    end do
  end subroutine
end module
