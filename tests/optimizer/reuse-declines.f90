! The loop may read the element that it sums into.
!@ declines reuse `y` may be reached there by another subscript
!@ data real(8) :: y(n + 1)
!@ data integer :: k | 1, n + 1
!@ run call work(y, k, n)
module kernel
contains
  subroutine work(y, k, n)
    real(8) :: y(n + 1)
    do i = 1, n + 1
      y(k) = y(k)/2 + y(i)
    end do
  end subroutine
end module
