subroutine visit(count)
  integer count, marks(30000), tail(10)
  equivalence (marks(29991), tail)
  call bump(tail)
  count = marks(29991)
end
recursive subroutine nest(level, total)
  integer level, total, own(30000)
  own = level
  if (level > 1) call nest(level - 1, total)
  call bump(own)
  total = total + own(1)
end
