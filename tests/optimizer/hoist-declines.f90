! A scalar that a store through a pointer may change is read each time, unless a test finds them apart.
!@ data real(8), target :: a(n + 1)
!@ declare real(8), pointer :: p(:), s
!@ run p => a; s => a(n/2 + 1)
!@ run call work(p, s)
!@ loops has \+ s\.1\(\)
module kernel
contains
  subroutine work(p, s)
    real(8), pointer :: p(:), s
    do i = 1, size(p)
      p(i) = p(i) + s
    end do
  end subroutine
end module
