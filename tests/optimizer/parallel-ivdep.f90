! The directive lets a loop with an unknown distance be vectorized.
!@ avx2 llvm has store <4 x double>
!@ sve llvm has vscale x 2 x double
!@ data real(8) :: a(2*n)
!@ run call work(a, n, n + 0)
module kernel
contains
  subroutine work(a, n, k)
    real(8) :: a(*)
    !GCC$ ivdep
    do i = 1, n
      a(i + k) = a(i) + 1
    end do
  end subroutine
end module
