! The terms of a sum are computed in vectors and added in order, the last few by a scalar loop.
!@ avx2 fires vectorize
!@ data real(8) :: a(n), b(n), s
!@ run call work(a, b, s, n)
module kernel
contains
  subroutine work(a, b, s, n)
    real(8) :: a(n), b(n), s
    do i = 1, n
      s = s + sqrt(abs(a(i)))/(2 + b(i))
    end do
  end subroutine
end module
