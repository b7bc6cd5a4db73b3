! MODULO has the sign of its divisor in every lane.
!@ flags -O3 --plan=i:lanes8
!@ avx2 fires vectorize
!@ data integer :: a(n), b(n), c(n)
!@ run call work(a, b, c, n)
module kernel
contains
  subroutine work(a, b, c, n)
    integer :: a(n), b(n), c(n)
    do i = 1, n
      c(i) = modulo(a(i), 2*b(i) + 1) + 10*modulo(a(i), 4) + 100*modulo(a(i), -3) + 1000*modulo(-7, 3)
    end do
  end subroutine
end module
