! A counter that advances only in some iterations stays.
!@ declines induction `k` does not advance by a fixed amount
!@ data real(8) :: x(n), y(n)
!@ data integer :: k
!@ run call work(x, y, k, n)
module kernel
contains
  subroutine work(x, y, k, n)
    real(8) :: x(n), y(n)
    k = 0
    do i = 1, n
      if (x(i) > 0) then
        k = k + 1
        y(k) = x(i)
      end if
    end do
  end subroutine
end module
