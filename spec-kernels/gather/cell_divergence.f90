! Divergence on an unstructured mesh: indirect in the horizontal, contiguous in the vertical.
!@ family gather
!@ sizes 120 30000
!@ real(8) :: normal_wind(26,3*n), length(3*n), orientation(7,n), area(n), div(26,n)
!@ integer :: edges(n), edge_of(7,n)
!@ setup edges = 5 + mod(edges, 3); orientation = sign(1d0, orientation - 1)
!@ setup do i = 1, n; edge_of(:,i) = 1 + mod(3*i + mod(edge_of(:,i), 300), 3*n); end do
!@ call cell_divergence(26, n, edges, edge_of, orientation, length, area, normal_wind, div)
module cell_divergence_m
  implicit none
contains
  subroutine cell_divergence(levels, cells, edges, edge_of, orientation, length, area, normal_wind, div)
    integer, intent(in) :: levels, cells, edges(cells), edge_of(7,cells)
    real(8), intent(in) :: orientation(7,cells), length(*), area(cells), normal_wind(levels,*)
    real(8), intent(out) :: div(levels,cells)
    integer :: cell, side, edge, k
    do cell = 1, cells
      div(:,cell) = 0
      do side = 1, edges(cell)
        edge = edge_of(side,cell)
        do k = 1, levels
          div(k,cell) = div(k,cell) + orientation(side,cell)*length(edge)*normal_wind(k,edge)
        end do
      end do
      div(:,cell) = div(:,cell)/area(cell)
    end do
  end subroutine
end module cell_divergence_m
