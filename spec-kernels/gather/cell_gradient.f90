! A sum over the edges of each cell, for every level, as in an icosahedral model.
!@ family gather
!@ sizes 200 20000
!@ real(8) :: flux(26,3*n), area(6,n), div(26,n)
!@ integer :: edges(6,n), sides(n)
!@ setup sides = 5 + mod(sides, 2); do i = 1, n; edges(:,i) = 1 + mod(3*i + mod(edges(:,i), 90), 3*n); end do
!@ call cell_gradient(sides, edges, area, flux, div)
module cell_gradient_m
  implicit none
contains
  subroutine cell_gradient(sides, edges, area, flux, div)
    integer, intent(in) :: sides(:), edges(:,:)
    real(8), intent(in) :: area(:,:), flux(:,:)
    real(8), intent(out) :: div(:,:)
    integer :: cell, e, k
    do cell = 1, size(sides)
      div(:,cell) = 0
      do e = 1, sides(cell)
        do k = 1, size(div,1)
          div(k,cell) = div(k,cell) + area(e,cell)*flux(k,edges(e,cell))
        end do
      end do
    end do
  end subroutine
end module cell_gradient_m
