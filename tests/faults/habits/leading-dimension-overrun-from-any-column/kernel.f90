subroutine accumulate(a)
  integer, parameter :: n = 5, m = 40
  real(8) :: a(n,m)
  do i = 1, n*(m - 1)
    a(i,2) = a(i,2) + a(i,1)
  end do
end
