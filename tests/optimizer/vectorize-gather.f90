! An indirect reference is one base and a vector of 32-bit subscripts.
!@ sve asm has ld1w.*\[x\d+, z\d+\.s, sxtw #2\]
!@ avx2 llvm has <\d+ x float>
!@ data real :: x(-3:n), y(n)
!@ data integer :: at(n) | -3, n
!@ run call work(x, y, at, n)
module kernel
contains
  subroutine work(x, y, at, n)
    real :: x(-3:n), y(n)
    integer :: at(n)
    do i = 1, n
      y(i) = sqrt(abs(y(i) + x(at(i))))
    end do
  end subroutine
end module
