! A long row runs a few iterations apart, wherever it starts.
!@ avx2,avx512 fires align
!@ sizes 3 127 256,1 300,2 301,3 302,4 303,7
!@ data real(8) :: a(n + m), b(n)
!@ run call work(a(m + 1:), b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    a = a + b
  end subroutine
end module
