! Table interpolation at computed subscripts. With OpenMP.
!@ family gather
!@ sizes 3000 1500000
!@ real(4) :: table(-8:40,-8:40), x(n), y(n), v(n)
!@ setup x = 40*(x - 0.6); y = 40*(y - 0.6)
!@ call bilinear_lookup(-8, table, x, y, v)
module bilinear_lookup_m
  implicit none
contains
  subroutine bilinear_lookup(lb, table, x, y, v)
    integer, intent(in) :: lb
    real, intent(in) :: table(lb:,lb:), x(:), y(:)
    real, intent(out) :: v(:)
    real :: fx, fy
    integer :: p, i, j
    !$omp parallel do simd private(i, j, fx, fy)
    do p = 1, size(v)
      i = floor(x(p)); fx = x(p) - i
      j = floor(y(p)); fy = y(p) - j
      v(p) = (1-fy)*((1-fx)*table(i,j) + fx*table(i+1,j)) + fy*((1-fx)*table(i,j+1) + fx*table(i+1,j+1))
    end do
  end subroutine
end module bilinear_lookup_m
