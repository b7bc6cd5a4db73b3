! A recurrence whose distance is known only at run time runs in vectors where they fit into that distance.
!@ remarks has room for a vector
!@ avx2 fires vectorize
!@ sizes 0 15 16 17 70 131
!@ data real(4) :: a(n), b(n)
!@ run call work(a, b, 16, n)
!@ run call work(a, b, 15, n)
!@ run call work(a, b, 1, n)
!@ run call work(a, b, 0, n)
!@ run call work(a, b, 37, n)
module kernel
contains
  subroutine work(a, b, delay, n)
    real(4) :: a(n), b(n)
    integer :: delay
    do i = delay + 1, n
      a(i) = b(i) + 0.5*a(i-delay)
    end do
  end subroutine
end module
