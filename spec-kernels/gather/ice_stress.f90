! The stress of sea ice in a list of ice-covered cells.
!@ family gather
!@ sizes 45 700
!@ real(8) :: u(n+1,n+1), v(n+1,n+1), strength(n,n), sp(n,n), sm(n,n), s12(n,n)
!@ integer :: ci(n*n), cj(n*n)
!@ setup ci = [(mod(k, n) + 1, k = 0, n*n - 1)]
!@ setup cj = [(k/n + 1, k = 0, n*n - 1)]
!@ call ice_stress(n, n*n - n, ci, cj, u, v, strength, sp, sm, s12)
module ice_stress_m
  implicit none
contains
  subroutine ice_stress(n, cells, ci, cj, u, v, strength, sp, sm, s12)
    integer, intent(in) :: n, cells, ci(cells), cj(cells)
    real(8), intent(in) :: u(n+1,n+1), v(n+1,n+1), strength(n,n)
    real(8), intent(inout), dimension(n,n) :: sp, sm, s12
    real(8) :: divergence, tension, shear, delta, viscosity
    integer :: c, i, j
    do c = 1, cells
      i = ci(c)
      j = cj(c)
      divergence = u(i+1,j) - u(i,j) + v(i,j+1) - v(i,j)
      tension = u(i+1,j) - u(i,j) - v(i,j+1) + v(i,j)
      shear = u(i,j+1) - u(i,j) + v(i+1,j) - v(i,j)
      delta = sqrt(divergence**2 + 0.25d0*(tension**2 + shear**2))
      viscosity = strength(i,j)/max(delta, 1d-9)
      sp(i,j) = (sp(i,j) + viscosity*(divergence - delta))*0.8d0
      sm(i,j) = (sm(i,j) + 0.25d0*viscosity*tension)*0.8d0
      s12(i,j) = (s12(i,j) + 0.125d0*viscosity*shear)*0.8d0
    end do
  end subroutine
end module ice_stress_m
