! A library may keep the address of a buffer and use it in a later call, as MPI does.
! nests: 3 of 3
module transfers
  integer, pointer, private :: sent(:), received(:)
contains
  subroutine post(from, to, n)
    integer, target :: from(n), to(n)
    sent => from
    received => to
    print *, 'posted'
  end subroutine

  subroutine deliver(k)
    received(1) = sent(k)
    if (k == 0) stop
  end subroutine
end module

program pending
  use transfers
  integer :: from(32), to(32), k, total
  to = 0
  call post(from, to, 32)
  do k = 1, 32
    from(k) = k
  end do
  call deliver(32)
  total = 0
  do k = 1, 32
    total = total + to(k)
  end do
  do k = 1, 32
    call deliver(k)
    total = total + to(1)
  end do
  print *, total
end program
