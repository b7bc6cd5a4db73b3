! One loop reads an element that an earlier column left. In the other, which column last wrote an element depends on data.
!@ declines privatize `w` may be read before it is set
!@ remarks has not run with a lane for each iteration: iterations may depend on each other through `w`
!@ data real(8) :: a(n, m), b(n, m), w(m), v(m)
!@ run call work(a, b, w, v, n, m)
module kernel
contains
  subroutine work(a, b, w, v, n, m)
    real(8) :: a(n, m), b(n, m), w(m), v(m), t
    do i = 1, n
      t = 1
      do k = 1, m
        t = 1/(3 + t*b(i, k))
        if (t > 0.3d0) w(k) = t
      end do
      do k = m - 1, 1, -1
        a(i, k) = (a(i, k) - w(k + 1)*a(i, k + 1))/2
      end do
    end do
    do i = 1, n
      t = 1
      do k = 1, m
        t = 1/(3 + t*b(i, k))
        if (t > 0.3d0) then
          v(k) = t
          a(i, k) = v(k)
        end if
      end do
    end do
  end subroutine
end module
