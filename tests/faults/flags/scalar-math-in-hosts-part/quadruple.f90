! The kind is outside the subset, so the host compiles this loop.
subroutine quadruple(n, x, scale)
  real(8) :: x(n)
  real(16) :: scale
  x = exp(-x)*real(scale, 8)
end subroutine
