subroutine pick(n, at, a, found, b)
  integer at(n), a(*), found, b(n)
  found = count(at < 9 .and. a(at) > 0)
  b = merge(2*a(at), 0, at < 9)
end
