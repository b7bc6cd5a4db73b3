! Two jumps that make a loop with two entries stay jumps.
!@ loops has goto
!@ data real(8) :: a(n)
!@ run call work(a, n)
module kernel
contains
  subroutine work(a, n)
    real(8) :: a(n)
    do i = 1, n
      if (a(i) > 0) goto 20
      10 a(i) = a(i) + 0.25d0
      20 a(i) = a(i) + 0.125d0
      if (a(i) < 0.5d0) goto 10
    end do
  end subroutine
end module
