! A long procedure is cut between its nests. Jumps, scalars and local arrays cross the cuts, and loops stay vectorized.
!@ flags -O3 --long-procedure=60
!@ fires partition
!@ fires vectorize
!@ loops has work.*\.part3
!@ data real(8) :: a(n), b(n), total
!@ data integer :: steps | 0, 3
!@ run call work(a, b, total, steps, n)
module kernel
contains
  subroutine work(a, b, total, steps, n)
    integer, intent(in) :: steps, n
    real(8), intent(inout) :: a(n), b(n), total
    real(8) :: kept(n), history(4), last
    integer :: step, i
    kept = a
    last = 0
    do step = 1, steps + 1
      ! Only this statement mentions `history`, yet it carries a value from step to step.
      if (step == 1) then
        history(mod(steps, 4) + 1) = total
      else
        total = total + history(mod(steps, 4) + 1)
      end if
      do i = 1, n
        last = a(i) + kept(i)
        if (last > 1.5d0) go to 10
      end do
      a = a(n:1:-1) + b
      if (total > 0.5d0) cycle
      b = b*0.5d0 + kept
      if (last < -1) return
    end do
    i = -1
10  total = total + last + i
  end subroutine
end module
