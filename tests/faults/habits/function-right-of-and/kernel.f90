subroutine check_all(ok)
  logical :: ok
  logical, external :: checked
  do i = 1, 3
    ok = ok .and. checked(i)
  end do
end
