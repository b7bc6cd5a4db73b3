! Each hit changes what the next test reads.
!@ declines filter the loop changes what the test reads
!@ remarks has each iteration needs the `centre` of the one before
!@ data real(8) :: x(n), y(n), centre(1)
!@ run call work(x, y, centre(1), n)
module kernel
contains
  subroutine work(x, y, centre, n)
    real(8) :: x(n), y(n), centre, r
    do j = 1, n
      r = ((x(j) - centre)**2 + (y(j) - 0.2d0)**2)/1.5d0
      if (r < 0.5d0) centre = 0.5d0*(centre + x(j))
    end do
  end subroutine
end module
