! Values that are only handed on, for one iteration or two, are computed again. One whose element is overwritten is not.
!@ remarks has computed again there
!@ remarks has needs the `kept`
!@ fires vectorize
!@ data real(8) :: a(n), b(n), c(n), last(2)
!@ run call work(a, b, c, last, n)
module kernel
contains
  subroutine work(a, b, c, last, n)
    real(8) :: a(n), b(n), c(n), last(2), new, old, older, kept
    integer :: before
    old = 1
    older = 2
    do i = 1, n
      new = a(i)*a(i)
      b(i) = new - 2*old + older
      older = old
      old = new
    end do
    last = [old, older]
    before = n
    do i = 1, n
      c(i) = a(i) - a(before)
      before = i
    end do
    kept = 0
    do i = 1, n
      new = a(i)
      a(i) = new - kept
      kept = new
    end do
  end subroutine
end module
