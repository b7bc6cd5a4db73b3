! IF, ELSE IF and CYCLE become masks.
!@ fires vectorize
!@ avx2 llvm has masked.store.v
!@ sve llvm has masked.store.nxv
!@ data real(8) :: a(n), b(n), c(n)
!@ run call work(a, b, c, n)
module kernel
contains
  subroutine work(a, b, c, n)
    real(8) :: a(n), b(n), c(n)
    do i = 1, n
      if (a(i) > 0.5d0) cycle
      if (a(i) > 0) then
        b(i) = sqrt(a(i))
      else if (c(i) > 0) then
        c(i) = a(i)/c(i)
      end if
    end do
  end subroutine
end module
