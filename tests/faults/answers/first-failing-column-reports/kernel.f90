subroutine solve(n, m, diagonal, x)
  real(8) :: diagonal(n, m), x(n, m), ratio(m), pivot
  do i = 1, n
    pivot = 1
    do k = 1, m
      pivot = diagonal(i, k) - 0.25d0/pivot
      if (pivot <= 0) then
        print *, 'no pivot in column', i, 'at level', k, diagonal(i, k), pivot
        stop 2
      end if
      ratio(k) = 0.5d0/pivot
    end do
    do k = m - 1, 1, -1
      x(i, k) = (x(i, k) + ratio(k)*x(i, k + 1))/(1 + ratio(k))
      if (x(i, k) > 100) then
        print *, 'runaway in column', i, 'at level', k, x(i, k), ratio(k)
        stop 3
      end if
    end do
  end do
end
