! The processor follows a plain stream by itself.
!@ declines prefetch no row that the processor would not fetch
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    a = a + b
  end subroutine
end module
