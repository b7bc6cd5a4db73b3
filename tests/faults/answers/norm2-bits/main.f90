real :: a(6, 300), whole(300), lines(300)
a = reshape([(mod(i*i, 1013)/97.0, i = 1, size(a))], shape(a))
call norms(300, a, whole, lines)
if (all(whole == lines)) error stop 'the data does not tell the two orders apart'
print '(8z9)', whole, lines
end
