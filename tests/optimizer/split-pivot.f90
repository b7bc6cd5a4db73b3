! The pivot's own element is taken out of the loop that may change it.
!@ fires vectorize
!@ data real(8) :: d(n, n)
!@ run call work(d, n)
module kernel
contains
  subroutine work(d, n)
    real(8) :: d(n, n)
    do k = 1, n
      do j = 1, n
        do i = 1, n
          d(i, j) = min(d(i, j), d(i, k) + d(k, j) + 1)
        end do
      end do
    end do
  end subroutine
end module
