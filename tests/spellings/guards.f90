! A test of the counter that becomes the bounds.
subroutine s(a, b, first, last, n)
  real(8) :: a(0:n), b(n)
  integer :: first, last
  do i = 1, n
    if (i >= first .and. i <= last) b(i) = a(i) - a(i-1)
  end do
end

subroutine s(a, b, first, last, n)
  real(8) :: a(0:n), b(n)
  integer :: first, last
  do i = 1, n
    if (i < first .or. i > last) cycle
    b(i) = a(i) - a(i-1)
  end do
end

subroutine s(a, b, first, last, n)
  real(8) :: a(0:n), b(n)
  integer :: first, last
  do i = 1, n
    if (i < first) cycle
    if (i > last) cycle
    b(i) = a(i) - a(i-1)
  end do
end

subroutine s(a, b, first, last, n)
  real(8) :: a(0:n), b(n)
  integer :: first, last
  do i = 1, n
    if (.not. i < first) then
      if (last >= i) b(i) = a(i) - a(i-1)
    end if
  end do
end

subroutine s(a, b, first, last, n)
  real(8) :: a(0:n), b(n)
  integer :: first, last
  do i = 1, n
    if (i < first .or. last < i) goto 10
    b(i) = a(i) - a(i-1)
    10 continue
  end do
end
