! A sum over both loops fixes their order.
!@ declines interchange operations on `s` must keep their order
!@ data real(8) :: a(n, m), s
!@ run call work(a, s, n, m)
module kernel
contains
  subroutine work(a, s, n, m)
    real(8) :: a(n, m), s
    do i = 1, n
      do j = 1, m
        s = s + a(i, j)
      end do
    end do
  end subroutine
end module
