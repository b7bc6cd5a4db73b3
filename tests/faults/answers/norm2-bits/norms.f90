subroutine norms(n, a, whole, lines)
  real :: a(6, n), whole(n), lines(n)
  do j = 1, n
    whole(j) = norm2(a(:, j))
  end do
  lines = norm2(a, dim=1)
end
