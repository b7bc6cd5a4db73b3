! A loop that fills a scratch vector is jammed inside the vector loop around it.
!@ avx512 fires jam
!@ avx512 remarks has through the loops inside it
!@ sizes 0 3,2 9,9 17,11
!@ data real(8) :: a(n, m), c(n, n)
!@ run call work(a, c, n, m)
module kernel
contains
  subroutine work(a, c, n, m)
    real(8) :: a(n, m), c(n, n), t(n)
    do j = 1, m
      do i = 1, n
        t(i) = 0
        do k = 1, n
          t(i) = t(i) + a(k, j)*c(k, i)
        end do
      end do
      a(:, j) = t
    end do
  end subroutine
end module
