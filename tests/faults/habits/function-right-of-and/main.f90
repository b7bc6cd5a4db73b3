logical :: ok = .true.
call check_all(ok)
print *, ok
end
logical function checked(i)
  print *, i
  checked = i /= 1
end
