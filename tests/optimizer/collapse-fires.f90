! Whole rows run as one, and rows with gaps between them do not.
!@ fires collapse
!@ data real(8) :: a(n, m), b(n, m), wide(n + 1, m)
!@ run call work(a, b)
!@ run call work(wide(:n, :), b)
module kernel
contains
  subroutine work(a, b)
    real(8) :: a(:, :), b(:, :)
    a = a + 2*b
  end subroutine
end module
