subroutine top(a)
  real a(3, 4)
  call twice(a(1, :), a(1, :))
end
