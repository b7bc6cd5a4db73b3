! One colour of a red-black sweep.
subroutine s(u, n, m)
  real(8) :: u(0:n+1,0:m+1)
  do j = 1, m
    do i = 1, n
      if (mod(i + j, 2) == 0) u(i,j) = 0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
    end do
  end do
end

subroutine s(u, n, m)
  real(8) :: u(0:n+1,0:m+1)
  do j = 1, m
    do i = 1, n
      if (mod(i + j, 2) /= 0) cycle
      u(i,j) = 0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
    end do
  end do
end

subroutine s(u, n, m)
  real(8) :: u(0:n+1,0:m+1)
  do j = 1, m
    do i = 1, n
      if (iand(i + j, 1) == 0) u(i,j) = 0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
    end do
  end do
end

subroutine s(u, n, m)
  real(8) :: u(0:n+1,0:m+1)
  do j = 1, m
    do i = 1, n
      if (0 == modulo(j - i, 2)) u(i,j) = 0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
    end do
  end do
end

subroutine s(u, n, m)
  real(8) :: u(0:n+1,0:m+1)
  do j = 1, m
    do i = 1, n
      if (.not. btest(i + j, 0)) u(i,j) = 0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
    end do
  end do
end

subroutine s(u, n, m)
  real(8) :: u(0:n+1,0:m+1)
  do j = 1, m
    do i = 1, n
      if ((i + j)/2*2 == i + j) u(i,j) = 0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))
    end do
  end do
end
