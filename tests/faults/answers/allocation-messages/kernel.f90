subroutine fail_twice(codes, messages)
  integer :: codes(2)
  character(*) :: messages(2)
  integer, allocatable :: a(:)
  deallocate (a, stat=codes(1), errmsg=messages(1))
  allocate (a(2))
  allocate (a(2), stat=codes(2), errmsg=messages(2))
end subroutine
