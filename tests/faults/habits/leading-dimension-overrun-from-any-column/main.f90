real(8) :: a(200)
a = 1
call accumulate(a)
print *, a
end
