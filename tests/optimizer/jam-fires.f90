! A matrix product keeps a tile of its result in registers.
!@ fires jam
!@ fires vectorize
!@ sizes 0 1 3,2,4 37,11,5 70,9,3 17,5,300 300,5,3
!@ data real(8) :: a(n, l), b(l, m), c(n, m)
!@ run call work(a, b, c, n, m, l)
module kernel
contains
  subroutine work(a, b, c, n, m, l)
    real(8) :: a(n, l), b(l, m), c(n, m)
    do j = 1, m
      do k = 1, l
        do i = 1, n
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end do
  end subroutine
end module
