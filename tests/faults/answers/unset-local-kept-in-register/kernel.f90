subroutine phases(n, tells, z, e, d)
  logical :: tells
  complex(8) :: z(n), t
  real(8) :: e(n), d(n), pair(3)
  do i = 1, n - 1
    t = z(i + 1)
    e(i) = abs(t)
    pair(2) = e(i)
    if (tells) call tell(t, pair)
  end do
  do i = 1, n
    d(i) = real(z(i))
  end do
  if (n > 1) call tell(t, pair)
end
