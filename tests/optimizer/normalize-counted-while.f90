! WHILE loops that only count are counted loops, and leave their variables as they would have.
!@ fires normalize
!@ fires vectorize
!@ data real(8) :: a(n+1)
!@ data integer :: ends(3)
!@ run call work(a, ends, 1, n)
!@ run call work(a, ends, 6, n)
module kernel
contains
  subroutine work(a, ends, first, n)
    real(8) :: a(n+1)
    integer :: ends(3), first
    i = first
    do while (i <= n)
      i = i + 1
      a(i) = 2*a(i)
    end do
    ends(1) = i
    i = first
    do while (n > i)
      a(i) = a(i) + 1
      i = i + 1
    end do
    ends(2) = i
    last = n
    i = first
    do while (i < last)
      a(i) = a(last)
      last = last - 1
      i = i + 1
    end do
    ends(3) = i
  end subroutine
end module
