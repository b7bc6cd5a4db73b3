! A recursive function stays a call.
!@ declines inline `steps`, since it is recursive
!@ loops has call @\w+steps
!@ data integer :: k(n) | 1, 9
!@ run call work(k, n)
module kernel
contains
  subroutine work(k, n)
    integer :: k(n)
    do i = 1, n
      k(i) = steps(k(i))
    end do
  end subroutine

  recursive integer function steps(k) result(count)
    count = 0
    if (k > 1) count = 1 + steps(k/2)
  end function
end module
