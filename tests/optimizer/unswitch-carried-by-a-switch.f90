! A variable seems to go from one iteration to the next only for some values of the switches.
!@ fires unswitch
!@ fires vectorize
!@ data real(8) :: a(n), b(n), c(n)
!@ run call work(a, b, c, 0, .true., n)
!@ run call work(a, b, c, 1, .false., n)
!@ run call work(a, b, c, 2, .true., n)
!@ run call work(a, b, c, 2, .false., n)
module kernel
contains
  subroutine work(a, b, c, scheme, scaled, n)
    real(8) :: a(n), b(n), c(n), excess, factor
    integer :: scheme
    logical :: scaled
    excess = 3
    do i = 1, n
      if (scheme == 0) then
        excess = a(i) - b(i)
      else if (scheme == 1) then
        excess = a(i)*b(i)
      end if
      if (scaled) factor = b(i) + 2
      c(i) = c(i) + excess
      if (scaled) c(i) = factor*c(i)
    end do
  end subroutine
end module
