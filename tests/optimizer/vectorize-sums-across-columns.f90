! All columns add to one profile and one total, in their order.
!@ avx2,avx512 remarks has through the loops inside it
!@ data real(8) :: a(n, m), profile(m), total(1)
!@ run call work(a, profile, total(1), n, m)
module kernel
contains
  subroutine work(a, profile, total, n, m)
    real(8) :: a(n, m), profile(m), total, t
    do i = 1, n
      t = 1
      do k = 1, m
        t = 1/(3 + t*a(i, k)/(2 + t))
        profile(k) = profile(k) + t
      end do
      total = total + t
    end do
  end subroutine
end module
