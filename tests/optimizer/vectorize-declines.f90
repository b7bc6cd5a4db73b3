! Each iteration needs the one before.
!@ declines vectorize depend on each other through `a`
!@ llvm lacks fdiv[a-z ]* <
!@ data real(8) :: a(n)
!@ run call work(a, n)
module kernel
contains
  subroutine work(a, n)
    real(8) :: a(n)
    do i = 2, n
      a(i) = a(i)/(2 + a(i - 1)**2)
    end do
  end subroutine
end module
