! A claim of independence does not cover a place that every iteration stores to.
!@ flags -O3 --disable=reuse
!@ loops lacks parallel
!@ data real(8) :: bins(4), a(n)
!@ run call work(bins, a, n)
module kernel
contains
  subroutine work(bins, a, n)
    real(8), target :: bins(4), a(n)
    real(8), pointer :: total
    total => bins(1)
    !gcc$ ivdep
    do i = 1, n
      total = total + a(i)
    end do
  end subroutine
end module
