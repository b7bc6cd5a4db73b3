real :: a(3, 4) = 1
call top(a)
print *, a
end
subroutine twice(x, y)
  real x(4), y(4)
  y = 2*x
end
