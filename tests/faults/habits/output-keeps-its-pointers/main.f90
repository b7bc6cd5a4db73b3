use types
type(state) :: blocks(2)
type(link) :: last
real, target :: heat(3, 2) = 0, mass(2) = 0
do i = 1, 2
  blocks(i)%heat%values => heat(:, i)
  blocks(i)%mass => mass(i)
end do
last%next => mass(1)
call fill(blocks, last)
print *, heat, mass, associated(last%next)
end
