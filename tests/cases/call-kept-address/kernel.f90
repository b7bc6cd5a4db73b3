! As with MPI, a library keeps the address of an argument and writes through it in a later call, here behind a wrapper.
module kernel
  implicit none
contains
  subroutine post(buffer)
    integer :: buffer
    call start_receive(buffer)
  end subroutine

  subroutine exchange(r)
    integer, intent(out) :: r(2)
    integer :: direct, wrapped
    direct = 0
    wrapped = 0
    call start_receive(direct)
    call finish_receive(5)
    call post(wrapped)
    call finish_receive(7)
    r = [direct, wrapped]
  end subroutine
end module
