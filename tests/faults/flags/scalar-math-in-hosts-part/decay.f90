subroutine decay(n, x)
  real(8) :: x(n)
  x = exp(-x)
end subroutine
