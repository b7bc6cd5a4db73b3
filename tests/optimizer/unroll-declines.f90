! A long loop with constant bounds stays a loop.
!@ declines unroll too long
!@ data real(8) :: x(64, n)
!@ run call work(x, n)
module kernel
contains
  subroutine work(x, n)
    real(8) :: x(64, n)
    do i = 1, n
      do k = 1, 64
        x(k, i) = x(k, i) + i
      end do
    end do
  end subroutine
end module
