! A short local vector becomes scalars, and the long loop is vectorized.
!@ fires scalarize
!@ fires vectorize
!@ loops lacks view d\(
!@ data real(8) :: x(3, n), origin(3), r(n)
!@ run call work(x, origin, r, n)
module kernel
contains
  subroutine work(x, origin, r, n)
    real(8) :: x(3, n), origin(3), r(n), d(3)
    do i = 1, n
      d = x(:, i) - origin
      r(i) = sqrt(sum(d*d))
    end do
  end subroutine
end module
