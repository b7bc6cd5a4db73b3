! A reversal needs the old values.
!@ remarks lacks needs no temporary
!@ loops has reserve
!@ data real(8) :: a(n)
!@ run call work(a, n)
module kernel
contains
  subroutine work(a, n)
    real(8) :: a(n)
    a = a(n:1:-1)
  end subroutine
end module
