subroutine whole(n, x, rounded, k, long)
  real(8) :: x(n), rounded(n)
  integer :: k(n)
  integer(8) :: long(n)
  rounded = anint(x)
  where (abs(x) < 1d9) k = nint(x) + nint(real(x))
  where (abs(x) < 1d18) long = nint(x, 8)
end subroutine
