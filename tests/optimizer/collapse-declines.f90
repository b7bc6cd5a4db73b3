! A row's number is used as a value.
!@ declines collapse a counter is more than one subscript
!@ data real(8) :: a(n, m)
!@ run call work(a, n, m)
module kernel
contains
  subroutine work(a, n, m)
    real(8) :: a(n, m)
    do j = 1, m
      do i = 1, n
        a(i, j) = a(i, j) + j
      end do
    end do
  end subroutine
end module
