! The cells of a histogram are worked out ahead of the updates, which must stay in order.
!@ avx2 fires fission
!@ sizes 0 1 5 127 128 129 300
!@ data real(8) :: x(n), h, weight(0:20)
!@ run call work(x, h, weight, n)
module kernel
contains
  subroutine work(x, h, weight, n)
    real(8) :: x(n), h, weight(0:20), s
    do i = 1, n
      s = 9*sqrt(abs(x(i)))/(1 + h*h)
      k = int(s)
      weight(k) = weight(k) + (s - k)*x(i)
    end do
  end subroutine
end module
