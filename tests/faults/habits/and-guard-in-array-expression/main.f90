integer :: at(40) = 2000000000, b(40), found
at(::3) = 2
call pick(40, at, [1, 2, 3], found, b)
print *, found, b
end
