use m
real :: a(5, 4) = 0
call top(a)
print *, a
end
subroutine ext(x, n)
  real x(n)
  x = x + [(i, i = 1, n)]
end
