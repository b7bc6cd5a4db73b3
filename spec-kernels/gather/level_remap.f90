! Columns are interpolated to levels that a table of indices names.
!@ family gather
!@ sizes 24 200
!@ real(8) :: f(n,n,31), weight(n,n,20), g(n,n,20)
!@ integer :: below(n,n,20)
!@ setup do k = 1, 20; below(:,:,k) = k + mod(below(:,:,k), 3); end do
!@ call level_remap(f, below, weight, g)
module level_remap_m
  implicit none
contains
  subroutine level_remap(f, below, weight, g)
    real(8), intent(in) :: f(:,:,:), weight(:,:,:)
    integer, intent(in) :: below(:,:,:)
    real(8), intent(out) :: g(:,:,:)
    integer :: i, j, k, l
    do k = 1, size(g,3)
      do j = 1, size(g,2)
        do i = 1, size(g,1)
          l = below(i,j,k)
          g(i,j,k) = f(i,j,l) + weight(i,j,k)*(f(i,j,l+1) - f(i,j,l))
        end do
      end do
    end do
  end subroutine
end module level_remap_m
