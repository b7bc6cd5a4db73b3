! What a lane does as it leaves a search is done once, behind the loop.
!@ avx512 fires vectorize
!@ avx512 loops has found
!@ data real(8) :: a(n, m), top(n)
!@ data integer :: level(n)
!@ run call work(a, top, level, n, m)
module kernel
contains
  subroutine work(a, top, level, n, m)
    real(8) :: a(n, m), top(n), excess
    integer :: level(n)
    do i = 1, n
      do k = 2, m
        excess = a(i, k) - 0.6d0
        if (excess > 0) then
          top(i) = excess/(2 + a(i, k - 1))
          exit
        end if
      end do
      level(i) = k
    end do
  end subroutine
end module
