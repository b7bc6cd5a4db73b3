! The distance is tested in vectors, and the few close points are then taken in order.
!@ avx2,avx512 fires filter
!@ data real(8) :: x(n), y(n), z(n), bins(8), mean(1)
!@ large 700
!@ run call work(x, y, z, bins, mean(1), n)
module kernel
contains
  subroutine work(x, y, z, bins, mean, n)
    real(8) :: x(n), y(n), z(n), bins(8), mean, r
    do j = 1, n
      if (j == 3) cycle
      r = ((x(j) - 0.1d0)**2 + (y(j) - 0.2d0)**2 + (z(j) + 0.1d0)**2)/1.5d0
      if (r < 0.5d0) then
        k = 1 + int(15*r)
        bins(k) = bins(k) + r
        mean = 0.5d0*(mean + r)
      end if
    end do
  end subroutine
end module
