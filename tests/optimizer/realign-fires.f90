! The middle neighbours are shuffled out of the outer ones, which are at the ends of the array.
!@ avx512 fires realign
!@ data real(8) :: a(-2:n + 3), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(-2:n + 3), b(n)
    do i = 1, n
      b(i) = a(i - 3) - a(i - 1) + a(i) - a(i + 2) + a(i + 3)
    end do
  end subroutine
end module
