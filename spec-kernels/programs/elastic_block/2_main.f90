! Twists a block, and lets it ring.
program elastic_block
  use solid
  implicit none
  type(body) :: rubber
  integer :: i
  call rubber%mesh(14)
  do i = 1, size(rubber%nodes)
    associate (x => rubber%nodes(i)%x - 7)
      rubber%nodes(i)%v = 2e-3_dp*x(3)*[-x(2), x(1), 0.0_dp]
    end associate
  end do
  do i = 1, 1200
    call rubber%find_forces()
    call rubber%move(0.1_dp)
  end do
  print *, 'check energy', rubber%energy
  print *, 'check corner', norm2(rubber%nodes(1)%x - 7)
end program
