! Periodic neighbours by MODULO leave an interior with no division and no gather.
!@ fires split
!@ avx2 fires vectorize
!@ data real(8) :: a(n, m), b(n, m)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real(8) :: a(n, m), b(n, m)
    do j = 1, m
      do i = 1, n
        b(i, j) = a(modulo(i - 2, n) + 1, j) + a(modulo(i, n) + 1, modulo(j - 2, m) + 1)
      end do
    end do
  end subroutine
end module
