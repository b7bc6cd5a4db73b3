! The corner that a jam cuts off a triangle runs in masked vectors.
!@ avx512 fires jam
!@ sizes 0 3,2 9,9 21,5 43,3
!@ data real(8) :: a(n, m), c(n, n)
!@ run call work(a, c, n, m)
module kernel
contains
  subroutine work(a, c, n, m)
    real(8) :: a(n, m), c(n, n)
    do j = 1, n
      do k = 1, m
        do i = j, n
          c(i, j) = c(i, j) + a(i, k)*a(j, k)
        end do
      end do
    end do
  end subroutine
end module
