subroutine work(lo, hi, a, m)
  integer(8) :: lo, hi, i, j, m
  real(8) :: a(0:m+1,0:*)
  do i = hi, lo, -1
    a(i,1) = 1
  end do
  do i = lo, hi
    if (mod(i, 2_8) == 1) a(i,1) = 2
  end do
  do i = lo, hi
    a(i,1) = a(max(i - 1, lo),2)
  end do
  do j = 1, m
    do i = lo, hi
      a(i,j) = a(i-1,j) + a(i,j-1) + 3
    end do
  end do
  do j = lo, hi
    do i = 1, m
      a(i,1) = a(i,1) + a(i,j+1)*a(0,j+1)
    end do
  end do
end
