! A limit that changes in the loop cannot become a bound.
!@ declines split no test of its counter has a fixed limit
!@ data real(8) :: a(n)
!@ run call work(a, n)
module kernel
contains
  subroutine work(a, n)
    real(8) :: a(n)
    limit = 3
    do i = 1, n
      if (i < limit) a(i) = a(i) + 1
      if (a(i) > 0.5d0) limit = limit + 2
    end do
  end subroutine
end module
