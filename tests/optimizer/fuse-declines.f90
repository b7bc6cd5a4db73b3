! The second loop starts with what the first writes last.
!@ declines fuse depend on each other through `a`
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    do i = 1, n
      a(i) = a(i) + b(i)
    end do
    do i = 1, n
      b(i) = a(n + 1 - i)
    end do
  end subroutine
end module
