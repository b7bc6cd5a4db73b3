do i = 1, 3
  call visit(n)
end do
call nest(3, n)
print *, n
end
subroutine bump(k)
  k = k + 1
end
