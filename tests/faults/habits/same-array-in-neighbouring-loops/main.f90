real(8) :: a(45,7), b(45)
common /field/ b
a = reshape([(mod(i*i, 17), i = 1, 315)], [45, 7])
b = a(:,2)
call smooth(45, 7, a, a)
print *, a
call smooth_columns(45, 7, a, a)
print *, a
call smooth_common(b)
print *, b
call differences(45, b, b)
print *, b
call scale(42, b(1), b(4))
print *, b
do n = 1, 44
  call copy(n, b(2), b(1))
  b(n) = n
  print *, b
end do
end
