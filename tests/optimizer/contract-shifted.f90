! A scratch array that is read at two places is computed again at each.
!@ fires contract
!@ loops lacks (?m)^  reserve
!@ data real(8) :: u(n), v(n)
!@ run call work(u, v, n)
module kernel
contains
  subroutine work(u, v, n)
    real(8) :: u(n), v(n), flux(n)
    flux = u*u
    v(2:) = v(2:) + flux(2:) - flux(:n - 1)
  end subroutine
end module
