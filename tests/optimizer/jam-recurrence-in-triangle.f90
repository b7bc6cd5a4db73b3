! The corners of a packed triangle leave the place of its next columns as it is.
!@ flags -O3 --plan=j:jam4,i
!@ avx2,avx512 fires jam
!@ sizes 0 3 17 40
!@ data real(8) :: a(n*n), x(n)
!@ run call work(a, x, n)
module kernel
contains
  subroutine work(a, x, n)
    real(8) :: a(*), x(n), total
    last = n*(n + 1)/2
    do j = n, 1, -1
      total = x(j)
      k = last - 1
      do i = j - 1, 1, -1
        total = total + a(k)*x(i)
        k = k - 1
      end do
      x(j) = total
      last = last - j
    end do
  end subroutine
end module
