use m
type(list) g(2)
character(:), allocatable :: s
complex :: z(3) = 1
a = [1, 2]
call grow([10, 20, 30])
if (any(a /= [12, 22, 32])) error stop 1
g = list([1, 1, 1])
call relink(g)
s = 'x'
call rename(s, ['one', 'two', 'six'])
call move(z)
if (any(g(1)%v /= [2, 3, 4]) .or. any(g(2)%v /= 1)) error stop 2
if (s /= 'one') error stop 3
if (any(z /= [(2, 5), (1, 0), (1, 0)])) error stop 4
end
