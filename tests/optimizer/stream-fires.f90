! A result that outgrows the caches is written past them, at any alignment.
!@ avx512 fires stream
!@ avx512 asm has movnt
!@ large 1600003
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    a = 2*b
  end subroutine
end module
