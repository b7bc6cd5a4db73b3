! A loop over three components is written out.
!@ fires unroll
!@ data real(8) :: x(3, n), r(n)
!@ run call work(x, r, n)
module kernel
contains
  subroutine work(x, r, n)
    real(8) :: x(3, n), r(n)
    do i = 1, n
      do k = 1, 3
        r(i) = r(i) + x(k, i)**2
      end do
    end do
  end subroutine
end module
