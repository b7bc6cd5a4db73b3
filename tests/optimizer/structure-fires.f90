! A forward jump and a CYCLE become conditionals.
!@ fires structure
!@ loops lacks goto
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    do i = 1, n
      if (b(i) > 0.5d0) cycle
      if (b(i) < 0) goto 10
      a(i) = 2*a(i)
      10 a(i) = a(i) + b(i)
    end do
  end subroutine
end module
