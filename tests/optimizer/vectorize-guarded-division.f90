! An inactive lane does not divide by zero.
!@ avx2 llvm has <\d+ x i32>
!@ data integer :: p(n), q(n) | -2, 2
!@ data real :: a(n)
!@ run call work(p, q, a, n)
module kernel
contains
  subroutine work(p, q, a, n)
    integer :: p(n), q(n)
    real :: a(n)
    do i = 1, n
      if (q(i) /= 0) then
        p(i) = p(i)/q(i)
        a(i) = sqrt(abs(a(i)))*p(i)
      end if
    end do
  end subroutine
end module
