! A copy does not outlive a change to what it was copied from.
!@ loops has old
!@ data integer :: k(n)
!@ run call work(k, n)
module kernel
contains
  subroutine work(k, n)
    integer :: k(n), old, new
    new = 1
    do i = 1, n
      old = new
      new = k(i)
      k(i) = old + 2*new
    end do
  end subroutine
end module
