! The matrix-vector product of an implicit flow solver: seven 5 x 5 blocks per cell on a periodic grid.
!@ family solver
!@ sizes 6 30
!@ real(8) :: a(5,5,n,n,n,7), x(5,n,n,n), y(5,n,n,n)
!@ call block_seven_point(5, n, n, n, a, x, y)
module block_seven_point_m
  implicit none
contains
  subroutine block_seven_point(nb, nx, ny, nz, a, x, y)
    integer, intent(in) :: nb, nx, ny, nz
    real(8), intent(in) :: a(nb,nb,nx,ny,nz,7), x(nb,nx,ny,nz)
    real(8), intent(out) :: y(nb,nx,ny,nz)
    integer :: i, j, k, row, col, west, east, south, north, down, up
    do k = 1, nz
      down = modulo(k - 2, nz) + 1; up = mod(k, nz) + 1
      do j = 1, ny
        south = modulo(j - 2, ny) + 1; north = mod(j, ny) + 1
        do i = 1, nx
          west = modulo(i - 2, nx) + 1; east = mod(i, nx) + 1
          do row = 1, nb
            y(row,i,j,k) = 0
            do col = 1, nb
              y(row,i,j,k) = y(row,i,j,k) + a(row,col,i,j,k,1)*x(col,i,j,k) &
                + a(row,col,i,j,k,2)*x(col,west,j,k) + a(row,col,i,j,k,3)*x(col,east,j,k) &
                + a(row,col,i,j,k,4)*x(col,i,south,k) + a(row,col,i,j,k,5)*x(col,i,north,k) &
                + a(row,col,i,j,k,6)*x(col,i,j,down) + a(row,col,i,j,k,7)*x(col,i,j,up)
            end do
          end do
        end do
      end do
    end do
  end subroutine
end module block_seven_point_m
