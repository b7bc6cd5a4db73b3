! A subscript held in a variable is seen in terms of the counter.
!@ loops lacks \(i64\(ahead\)\)|\(ahead\)
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    integer :: ahead
    do i = 1, n - 1
      ahead = i + 1
      a(i) = b(ahead)
    end do
  end subroutine
end module
