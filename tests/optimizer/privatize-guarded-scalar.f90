! `t` is read only under the test that set it, so no iteration needs the one before. `u` really is carried.
!@ remarks has `t` is only read where it has been set
!@ remarks lacks `u` is only read
!@ fires vectorize
!@ data real(8) :: a(n), b(n), c(n)
!@ run call work(a, b, c, n)
module kernel
contains
  subroutine work(a, b, c, n)
    real(8) :: a(n), b(n), c(n), t, u
    logical :: wet
    do i = 1, n
      wet = a(i) > 0
      if (wet) t = sqrt(a(i))
      c(i) = c(i)*a(i)
      if (wet) b(i) = b(i) + t
    end do
    u = 0
    do i = 1, n
      if (a(i) > 0) u = a(i)
      if (b(i) > 0) c(i) = u
    end do
  end subroutine
end module
