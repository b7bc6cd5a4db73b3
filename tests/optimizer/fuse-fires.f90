! Array statements over the same arrays share one nest.
!@ fires fuse
!@ data real(8) :: a(n, m), b(n, m), c(n, m)
!@ run call work(a, b, c)
module kernel
contains
  subroutine work(a, b, c)
    real(8) :: a(:, :), b(:, :), c(:, :)
    b = a*a
    c = b + a
  end subroutine
end module
