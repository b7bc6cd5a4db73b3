program heat
  use plates, only: plate
  implicit none
  type(plate) :: sheet

  call sheet%warm(100)
  call sheet%advance(200)
  call sheet%report()
end program heat
