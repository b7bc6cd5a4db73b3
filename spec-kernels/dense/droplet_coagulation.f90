! Gains and losses of droplets in 33 size bins by collision, in each cell.
!@ family dense
!@ sizes 17 1200
!@ real(8) :: number(33,n), kernel(33,33), change(33,n)
!@ call droplet_coagulation(33, n, kernel, number, change)
module droplet_coagulation_m
  implicit none
contains
  subroutine droplet_coagulation(bins, cells, kernel, number, change)
    integer, intent(in) :: bins, cells
    real(8), intent(in) :: kernel(bins,bins), number(bins,cells)
    real(8), intent(out) :: change(bins,cells)
    real(8) :: gain, loss
    integer :: c, i, j
    do c = 1, cells
      do i = 1, bins
        gain = 0
        do j = 1, i - 1
          gain = gain + kernel(j,i-j)*number(j,c)*number(i-j,c)
        end do
        loss = 0
        do j = 1, bins
          loss = loss + kernel(j,i)*number(j,c)
        end do
        change(i,c) = 0.5d0*gain - number(i,c)*loss
      end do
    end do
  end subroutine
end module droplet_coagulation_m
