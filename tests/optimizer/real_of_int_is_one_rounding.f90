! The whole part of a real needs no trip through an integer register, and a negative fraction still gives plus zero.
!@ avx2 llvm has trunc\.v4f64
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    do i = 1, n
      b(i) = sign(1d0, dble(int(3*a(i)))) + dble(int(7*b(i)))
    end do
  end subroutine
end module
