! Relaxes five rows along each side of a limited area toward the driving model.
!@ family index
!@ sizes 45 300
!@ real(4) :: f(n,30,n), drive(n,30,n), weight(5)
!@ call sponge_relaxation(1, n, 1, 30, 1, n, 5, weight, drive, f)
module sponge_relaxation_m
  implicit none
contains
  subroutine sponge_relaxation(is, ie, ks, ke, js, je, rows, weight, drive, f)
    integer, intent(in) :: is, ie, ks, ke, js, je, rows
    real, intent(in) :: weight(rows), drive(is:ie,ks:ke,js:je)
    real, intent(inout) :: f(is:ie,ks:ke,js:je)
    integer :: i, j, k, row
    do row = 1, rows
      do k = ks, ke
        do i = is + row - 1, ie - row + 1
          f(i,k,js+row-1) = f(i,k,js+row-1) + weight(row)*(drive(i,k,js+row-1) - f(i,k,js+row-1))
          f(i,k,je-row+1) = f(i,k,je-row+1) + weight(row)*(drive(i,k,je-row+1) - f(i,k,je-row+1))
        end do
      end do
      do k = ks, ke
        do j = js + row, je - row
          i = is + row - 1
          f(i,k,j) = f(i,k,j) + weight(row)*(drive(i,k,j) - f(i,k,j))
          i = ie - row + 1
          f(i,k,j) = f(i,k,j) + weight(row)*(drive(i,k,j) - f(i,k,j))
        end do
      end do
    end do
  end subroutine
end module sponge_relaxation_m
