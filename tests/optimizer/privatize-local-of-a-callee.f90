! No proof shows that `kept` is written before it is read, but it cannot outlive the call.
!@ fires privatize
!@ data real(8) :: a(n, 12), s(n)
!@ run call work(a, s, n)
module kernel
contains
  subroutine work(a, s, n)
    real(8) :: a(n, 12), s(n)
    do i = 1, n
      call column(a(i, :), s(i))
    end do
  end subroutine
  subroutine column(a, s)
    real(8) :: a(:), s, kept(40)
    last = 0
    s = 1
    do k = 1, size(a)
      s = sqrt(2 + a(k)**2/(2 + s))
      if (a(k) > 0) then
        last = last + 1
        kept(last) = s
      end if
    end do
    do k = last, 1, -1
      s = kept(k)/sqrt(2 + s*s)
    end do
  end subroutine
end module
