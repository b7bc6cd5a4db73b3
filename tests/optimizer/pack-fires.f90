! The strided operand of a product with a transpose is copied into a panel.
!@ avx2 fires pack
!@ sizes 0 1 3,2,4 37,11,5 17,5,300 9,70,3
!@ data real(8) :: a(l, n), b(l, m), c(n, m)
!@ run call work(a, b, c, n, m, l)
module kernel
contains
  subroutine work(a, b, c, n, m, l)
    real(8) :: a(l, n), b(l, m), c(n, m), s
    do j = 1, m
      do i = 1, n
        s = 0
        do k = 1, l
          s = s + a(k, i)*b(k, j)
        end do
        c(i, j) = s
      end do
    end do
  end subroutine
end module
