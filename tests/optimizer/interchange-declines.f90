! A dependence from (i-1, j+1) would run backwards with the loops exchanged.
!@ declines interchange depend on each other through `a`
!@ data real(8) :: a(n, m)
!@ run call work(a, n, m)
module kernel
contains
  subroutine work(a, n, m)
    real(8) :: a(n, m)
    do i = 2, n
      do j = 1, m - 1
        a(i, j) = a(i - 1, j + 1) + a(i, j + 1)
      end do
    end do
  end subroutine
end module
