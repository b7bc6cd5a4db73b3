! The magnetic field of wire segments at many points, by the law of Biot and Savart.
!@ family dense
!@ sizes 45 900
!@ real(8) :: wire(3,n+1), at(3,n), b(3,n)
!@ call coil_field(wire, at, b)
module coil_field_m
  implicit none
contains
  pure function cross(a, b)
    real(8), intent(in) :: a(3), b(3)
    real(8) :: cross(3)
    cross = [a(2)*b(3) - a(3)*b(2), a(3)*b(1) - a(1)*b(3), a(1)*b(2) - a(2)*b(1)]
  end function
  subroutine coil_field(wire, at, b)
    real(8), intent(in) :: wire(:,:), at(:,:)
    real(8), intent(out) :: b(:,:)
    real(8) :: r(3), total(3)
    integer :: p, s
    do p = 1, size(at, 2)
      total = 0
      do s = 1, size(wire, 2) - 1
        r = at(1:3,p) - 0.5d0*(wire(1:3,s) + wire(1:3,s+1))
        total = total + cross(wire(1:3,s+1) - wire(1:3,s), r)/sqrt(sum(r**2) + 0.01d0)**3
      end do
      b(1:3,p) = total
    end do
  end subroutine
end module coil_field_m
