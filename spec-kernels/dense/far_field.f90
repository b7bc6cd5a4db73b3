! The far field of surface currents in many directions: a sum of complex phases.
!@ family dense
!@ sizes 17 512
!@ real(8) :: x(n), y(n), angle(n)
!@ complex(8) :: current(n), pattern(n)
!@ call far_field(n, x, y, angle, current, pattern)
module far_field_m
  implicit none
contains
  subroutine far_field(n, x, y, angle, current, pattern)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), y(n), angle(n)
    complex(8), intent(in) :: current(n)
    complex(8), intent(out) :: pattern(n)
    complex(8), parameter :: jk = (0d0, 6.28d0)
    integer :: a, s
    do a = 1, n
      pattern(a) = 0
      do s = 1, n
        pattern(a) = pattern(a) + current(s)*exp(jk*(x(s)*cos(angle(a)) + y(s)*sin(angle(a))))
      end do
    end do
  end subroutine
end module far_field_m
