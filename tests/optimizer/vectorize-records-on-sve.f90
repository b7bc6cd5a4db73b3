! Complex numbers take structure loads and stores, and a record's unused fields are left alone.
!@ sve asm has ld2w
!@ sve asm has st2w
!@ sve loops has even\(odd\(
!@ data real(4) :: z(2, n), r(4, n), s(4, n)
!@ run call work(z, r, s, n)
module kernel
contains
  subroutine work(z, r, s, n)
    real(4) :: z(2, n), r(4, n), s(4, n)
    do i = 1, n
      z(:, i) = [z(1, i)*z(1, i) - z(2, i)*z(2, i), 2*z(1, i)*z(2, i)]
    end do
    do i = 1, n
      s(2, i) = r(2, i)/(3 + r(4, i))
      if (r(3, i) > 0) s(4, i) = sqrt(r(3, i))/(3 + r(2, i))
    end do
  end subroutine
end module
