! An absent argument is not read in front of the loop.
!@ data real(8) :: a(n), s
!@ run call work(a, n)
!@ run call work(a, n, s)
module kernel
contains
  subroutine work(a, n, s)
    real(8) :: a(n)
    real(8), optional :: s
    do i = 1, n
      a(i) = a(i) + 1
      if (present(s)) a(i) = a(i)*s
    end do
  end subroutine
end module
