! Without fast math a sum is not split into partial sums.
!@ llvm lacks reassoc
!@ avx2 llvm lacks phi <\d+ x float>
!@ data real :: a(n), s
!@ run call work(a, s, n)
module kernel
contains
  subroutine work(a, s, n)
    real :: a(n), s
    s = sum(a)
  end subroutine
end module
