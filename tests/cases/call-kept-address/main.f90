module pending
  integer, pointer :: destination
end module

subroutine start_receive(buffer)
  use pending
  integer, target :: buffer
  destination => buffer
end subroutine

subroutine finish_receive(message)
  use pending
  integer, intent(in) :: message
  destination = message
end subroutine

program main
  use kernel
  implicit none
  integer :: r(2)
  call exchange(r)
  print '(*(i0,:,1x))', r
end program
