! Hashes and generators count on integers that wrap. Told that these cannot, LLVM would decide each test beforehand.
!@ unlike gfortran
!@ data integer :: a(n), b(n), c(n)
!@ run call work(a, b, c, n)
module kernel
contains
  subroutine work(a, b, c, n)
    integer, intent(in) :: n
    integer, intent(inout) :: a(n), b(n), c(n)
    integer :: i
    do i = 1, n
      a(i) = merge(1, 0, a(i) + 2147483645 > a(i))
      b(i) = merge(1, 0, b(i) - 2147483645 < b(i))
      c(i) = merge(1, 0, c(i)*1103515245 > 0)
    end do
  end subroutine
end module
