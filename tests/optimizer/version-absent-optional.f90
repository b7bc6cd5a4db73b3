! An absent array has no stride, and must not keep the others from their version.
!@ loops has == 8 \| \S+ == null
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b)
!@ run call work(a)
module kernel
contains
  subroutine work(a, dark)
    real(8) :: a(:)
    real(8), optional :: dark(:)
    do i = 1, size(a)
      if (present(dark)) a(i) = a(i) - dark(i)
      a(i) = 2*a(i)
    end do
  end subroutine
end module
