! Under fast math, moving iterations out of the vectors would round the sum in another way.
!@ flags -O3 -ffast-math
!@ avx2,avx512 declines align rounding of its sum would depend on an address
!@ data real(8) :: a(n), s
!@ run call work(a, s, n)
module kernel
contains
  subroutine work(a, s, n)
    real(8) :: a(n), s
    s = sum(a)
  end subroutine
end module
