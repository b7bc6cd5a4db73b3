! One loop has no jammed iterations to order.
!@ declines interleave no jammed iterations
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    a = a*b + b
  end subroutine
end module
