! A running sum that is read backwards needs all its elements.
!@ declines contract
!@ data real(8) :: u(n)
!@ run call work(u, n)
module kernel
contains
  subroutine work(u, n)
    real(8) :: u(n), partial(0:n)
    partial(0) = 0
    do i = 1, n
      partial(i) = partial(i - 1) + u(i)
    end do
    do i = 1, n
      u(i) = partial(n - i)
    end do
  end subroutine
end module
