! The search for a maximum keeps the first index and passes over NaNs.
!@ fires vectorize
!@ data real(8) :: a(n) | nans
!@ data integer :: at(3)
!@ run call work(a, at, n)
module kernel
contains
  subroutine work(a, at, n)
    real(8) :: a(n), best
    integer :: at(3)
    best = -huge(best)
    k = 0
    do i = 1, n
      if (a(i) > best) then
        best = a(i)
        k = i
      end if
    end do
    at = [k, maxloc(a, 1), minloc(a, 1)]
  end subroutine
end module
