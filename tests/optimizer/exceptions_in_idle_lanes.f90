! The lanes that a condition or the end of the loop leaves out raise no exception, though their values would.
!@ fires vectorize
!@ data real(8) :: a(n), b(n), c(n), d(n), e(n, m), total(n), zero
!@ data real(8) :: gaps(n) | ties
!@ data real(8) :: marked(n) | nans
!@ data integer :: k(n)
!@ run zero = 0
!@ run call guarded(a, b, gaps, n)
!@ run call merged(c, gaps, n)
!@ run call compared(d, k, marked, n)
!@ run call never(b, a, zero, n)
!@ run call rows(total, e, a, n, m)
module kernel
contains
  subroutine guarded(a, b, gaps, n)
    real(8) :: a(n), b(n), gaps(n), t
    do i = 1, n
      if (gaps(i) > 0) then
        t = b(i)/gaps(i)
        a(i) = sqrt(gaps(i)) + max(t, 0.5d0)/gaps(i)
      else if (gaps(i) /= 0 .and. 1/gaps(i) < -1) then
        a(i) = sqrt(-gaps(i))
      end if
      if (abs(b(i)) < 0.1d0) b(i) = (b(i)*huge(t))*8
    end do
  end subroutine
  subroutine merged(c, gaps, n)
    real(8) :: c(n), gaps(n)
    c = merge(c/gaps, c, gaps /= 0) + 1/merge(gaps, 1d0, gaps /= 0)
  end subroutine
  subroutine compared(d, k, marked, n)
    real(8) :: d(n), marked(n)
    integer :: k(n)
    do i = 1, n
      if (marked(i) == marked(i)) then
        if (marked(i) < d(i)) d(i) = min(marked(i), 0.3d0)
        k(i) = int(8*marked(i)) + nint(3*marked(i)) + floor(marked(i))
      end if
    end do
  end subroutine
  ! No iteration divides by the scalar.
  subroutine never(b, a, zero, n)
    real(8) :: a(n), b(n), zero
    do i = 1, n
      if (a(i) > 1d6) b(i) = b(i) + 1/zero
    end do
  end subroutine
  ! The last vector of rows has lanes past the end.
  subroutine rows(total, e, a, n, m)
    real(8) :: total(n), e(n, m), a(n), s
    do i = 1, n
      s = 1
      do j = 1, m
        s = s/e(i, j)*1d-3 + a(i)/e(i, j)
      end do
      total(i) = s
    end do
  end subroutine
end module
