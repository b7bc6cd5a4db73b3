real(8) :: a(0:11,0:11)
integer(8) :: none(0), lo
a = 7
lo = huge(lo)
call work(lo, -lo, a, 10_8)
call work(lo, -lo - 1, a, 10_8)
call work(2_8, -lo - 1, a, 10_8)
print *, a
end
