! A small subroutine joins the loop that calls it.
!@ fires inline
!@ loops lacks call @
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    do i = 1, n
      call relax(a(i), b(i))
    end do
  end subroutine

  subroutine relax(x, y)
    real(8) :: x, y
    if (y < 0) return
    x = (x + y)/2
  end subroutine
end module
