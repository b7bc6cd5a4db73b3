! A neighbour that only some iterations read is no source of others.
!@ avx512 declines realign estimated to be no faster
!@ data real(8) :: a(0:n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(0:n), b(n)
    do i = 1, n
      b(i) = a(i - 1) + a(i)
      if (i*i < n) b(i) = a(i + 1)
    end do
  end subroutine
end module
