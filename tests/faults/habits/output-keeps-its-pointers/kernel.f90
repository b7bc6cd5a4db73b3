subroutine fill(blocks, last)
  use types
  type(state), intent(out) :: blocks(2)
  type(link), intent(out) :: last
  do i = 1, 2
    blocks(i)%heat%values = 10*i
    blocks(i)%mass = i
  end do
end subroutine
