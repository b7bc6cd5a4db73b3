! A sweep is put in memory order first, so that its pivot is split off the right loop.
!@ fires interchange
!@ fires split
!@ avx2 fires vectorize
!@ sizes 0 1 5 19
!@ data real(8) :: d(n, n)
!@ run call work(d, n)
module kernel
contains
  subroutine work(d, n)
    real(8) :: d(n, n)
    do k = 1, n
      do i = 1, n
        do j = 1, n
          d(i, j) = min(d(i, j), d(i, k) + d(k, j))
        end do
      end do
    end do
  end subroutine
end module
