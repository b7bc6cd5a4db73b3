! A 4 by 4 MATMUL is split into scalars and vectorized across the points.
!@ fires vectorize
!@ loops lacks reserve
!@ unlike gfortran
!@ data real :: t(4, 4), p(4, n), q(2, n)
!@ run call work(t, p, q, n)
module kernel
contains
  subroutine work(t, p, q, n)
    real :: t(4, 4), p(4, n), q(2, n), h(4)
    do i = 1, n
      h = matmul(t, p(:, i))
      q(:, i) = h(1:2)/(abs(h(4)) + 1)
    end do
  end subroutine
end module
