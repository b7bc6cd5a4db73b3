! Each column is swept down and up in place. The row above it is not the loop's to write back.
!@ fires stage
!@ data real(8) :: t(0:m + 3, n), w(m + 3)
!@ run call work(t, w, n, m + 3)
module kernel
contains
  subroutine work(t, w, n, m)
    real(8) :: t(0:m, n), w(m), pivot
    do i = 1, n
      pivot = 2
      w(1) = 0.5d0
      t(1, i) = t(1, i)/pivot
      do k = 2, m
        w(k) = 1/pivot
        pivot = 3 - w(k)
        t(k, i) = (t(k, i) + t(k - 1, i))/pivot
      end do
      do k = m - 1, 1, -1
        t(k, i) = t(k, i) + w(k + 1)*t(k + 1, i)
      end do
    end do
  end subroutine
end module
