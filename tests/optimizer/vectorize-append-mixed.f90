! Appended values of several sizes each fit one register.
!@ avx512,sve fires vectorize
!@ data real(4) :: x(n)
!@ data real(8) :: kept(n)
!@ data integer :: at(n), found
!@ run call work(x, kept, at, found, n)
module kernel
contains
  subroutine work(x, kept, at, found, n)
    real(4) :: x(n)
    real(8) :: kept(n)
    integer :: at(n), found
    found = 0
    do i = 1, n
      if (x(i) > 0) then
        found = found + 1
        kept(found) = x(i)
        at(found) = i
      end if
    end do
  end subroutine
end module
