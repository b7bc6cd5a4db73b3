! Neither version could be vectorized, so there is only one.
!@ declines unswitch no switch keeps it out of vectors
!@ remarks has not vectorized
!@ data real(8) :: a(0:n)
!@ run call work(a, .true., n)
module kernel
contains
  subroutine work(a, halved, n)
    real(8) :: a(0:n)
    logical :: halved
    do i = 1, n
      a(i) = a(i) - a(i-1)
      if (halved) a(i) = a(i)/2
    end do
  end subroutine
end module
