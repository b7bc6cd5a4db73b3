! Different columns of one array are known not to overlap.
!@ avx2 llvm has store <4 x double>
!@ sve llvm has vscale x 2 x double
!@ llvm lacks memcheck
!@ data real(8) :: a(n, 3)
!@ run call work(a, n)
module kernel
contains
  subroutine work(a, n)
    real(8) :: a(n, *)
    do i = 2, n
      a(i, 1) = a(i - 1, 2) + a(i, 3)
    end do
  end subroutine
end module
