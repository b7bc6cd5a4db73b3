! A scratch array between two statements disappears.
!@ fires contract
!@ loops lacks (?m)^  reserve
!@ data real(8) :: u(n), v(n)
!@ run call work(u, v, n)
module kernel
contains
  subroutine work(u, v, n)
    real(8) :: u(n), v(n), flux(n)
    flux = u*u
    v = v + flux*flux
  end subroutine
end module
