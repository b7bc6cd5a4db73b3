! Two days of weather in 500 columns of air.
program moist_columns
  use atmosphere
  implicit none
  integer :: turn
  call start(500)
  do turn = 1, 576
    call step(300.0_dp)
  end do
  print *, 'check temperature', sum(t)/size(t)
  print *, 'check vapour', sum(q)/size(q)
  print *, 'check wind', maxval(u)
  print *, 'check rain', sum(rain)
end program
