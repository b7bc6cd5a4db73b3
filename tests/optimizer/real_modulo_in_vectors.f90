! The remainder of reals is exact, so it is built in even where the other functions are those of the C library.
!@ avx2,avx512 fires vectorize
!@ llvm lacks @fmod
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    integer :: n, i
    real(8) :: a(n), b(n)
    do i = 1, n
      if (a(i) > 0) b(i) = modulo(40*b(i), a(i) + 1)
    end do
  end subroutine
end module
