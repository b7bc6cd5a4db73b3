! An array that the loop also reads is in the cache anyway.
!@ avx512 declines stream no array in memory order that it does not also read
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n)
    a = a + b
  end subroutine
end module
