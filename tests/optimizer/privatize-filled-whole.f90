! The line is filled from end to end, so it does not matter which elements the passes then read.
!@ avx2,avx512 fires privatize
!@ data real(8) :: a(n, m), line(m)
!@ run call work(a, line, n, m)
module kernel
contains
  subroutine work(a, line, n, m)
    real(8) :: a(n, m), line(m)
    do i = 1, n
      line = a(i, :)
      jump = 1
      do while (jump < m)
        do k = 1, m - jump, 2*jump
          line(k + jump) = (line(k) - line(k + jump))/(2 + abs(line(k)))
        end do
        jump = 2*jump
      end do
      a(i, :) = line
    end do
  end subroutine
end module
