! Reads two cells to spoil. A negative level spoils the solution there, and a positive one the matrix.
real(8) :: diagonal(21, 10), x(21, 10)
integer :: cells(2, 2)
read *, cells
diagonal = reshape([(2 + mod(i, 7), i = 1, 210)], [21, 10])
x = 1
do j = 1, 2
  if (cells(2, j) > 0) diagonal(cells(1, j), cells(2, j)) = -1
  if (cells(2, j) < 0) x(cells(1, j), -cells(2, j)) = 1000
end do
call solve(21, 10, diagonal, x)
print *, sum(x)
end
