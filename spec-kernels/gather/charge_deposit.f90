! Cloud-in-cell deposition: a scatter whose subscripts repeat.
!@ family gather
!@ sizes 4000 1500000
!@ real(4) :: x(n), y(n), charge(n), density(0:32,0:32)
!@ setup x = 0.999*(x - 0.5); y = 0.999*(y - 0.5)
!@ call charge_deposit(x, y, charge, 1/32.0, density)
module charge_deposit_m
  implicit none
contains
  subroutine charge_deposit(x, y, charge, spacing, density)
    real, intent(in) :: x(:), y(:), charge(:), spacing
    real, intent(out) :: density(0:,0:)
    real :: wx, wy
    integer :: p, i, j
    density = 0
    do p = 1, size(x)
      i = int(x(p)/spacing)
      j = int(y(p)/spacing)
      wx = x(p)/spacing - real(i)
      wy = y(p)/spacing - real(j)
      density(i,j) = density(i,j) + charge(p)*(1 - wx)*(1 - wy)
      density(i+1,j) = density(i+1,j) + charge(p)*wx*(1 - wy)
      density(i,j+1) = density(i,j+1) + charge(p)*(1 - wx)*wy
      density(i+1,j+1) = density(i+1,j+1) + charge(p)*wx*wy
    end do
  end subroutine
end module charge_deposit_m
