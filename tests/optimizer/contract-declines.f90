! An array that is read backwards needs all its elements.
!@ declines contract `partial` is used by several nests
!@ data real(8) :: u(n)
!@ run call work(u, n)
module kernel
contains
  subroutine work(u, n)
    real(8) :: u(n), partial(n)
    do i = 1, n
      partial(i) = 2*u(i)
    end do
    do i = 1, n
      u(i) = partial(n + 1 - i)
    end do
  end subroutine
end module
