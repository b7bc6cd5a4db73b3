! Two statements that are fused, however their loops count.
subroutine s(a, b, c, n)
  real(8) :: a(n), b(n), c(n)
  do i = 1, n
    b(i) = 2*a(i)
  end do
  do i = 1, n
    c(i) = b(i) + a(i)
  end do
end

subroutine s(a, b, c, n)
  real(8) :: a(n), b(n), c(n)
  b = 2*a
  c = b + a
end

subroutine s(a, b, c, n)
  real(8) :: a(n), b(n), c(n)
  b = 2*a
  do i = 1, n
    c(i) = b(i) + a(i)
  end do
end

subroutine s(a, b, c, n)
  real(8) :: a(n), b(n), c(n)
  do i = 0, n - 1
    b(i+1) = 2*a(i+1)
  end do
  c = b + a
end

subroutine s(a, b, c, n)
  real(8) :: a(n), b(n), c(n)
  i = 1
  do while (i <= n)
    b(i) = 2*a(i)
    i = i + 1
  end do
  forall (k = 1:n) c(k) = b(k) + a(k)
end
