! A procedure of ordinary length stays whole.
!@ declines partition short enough
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b)
module kernel
contains
  subroutine work(a, b)
    real(8), intent(inout) :: a(:), b(:)
    a = a + b
    b = b - a(size(a):1:-1)
  end subroutine
end module
