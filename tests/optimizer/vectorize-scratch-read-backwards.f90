! Each column has its own scratch array, though the loop that reads it runs backwards from an extent.
!@ fires vectorize
!@ remarks has through the loops inside it
!@ data real(8) :: a(n, m), b(n, m)
!@ run call work(a, b)
module kernel
contains
  subroutine work(a, b)
    real(8) :: a(:, :), b(:, :), w(size(a, 2)), t
    last = size(a, 2)
    do i = 1, size(a, 1)
      t = 1
      do k = 2, last
        t = 1/(2 + t*b(i, k))
        w(k) = t
      end do
      do k = last - 1, 1, -1
        a(i, k) = a(i, k) - w(k + 1)*a(i, k + 1)
      end do
    end do
  end subroutine
end module
