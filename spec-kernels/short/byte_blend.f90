! Blends two images of one byte for each channel, with saturation.
!@ family short
!@ sizes 45 512
!@ integer :: seeds(3,n,n), blended(n)
!@ setup call load(seeds)
!@ call byte_blend(n, 77, blended)
module byte_blend_m
  implicit none
  integer(1), allocatable :: front(:,:,:), back(:,:,:), shown(:,:,:)
contains
  subroutine load(seeds)
    integer, intent(in) :: seeds(:,:,:)
    front = int(mod(seeds, 127), 1)
    back = int(mod(seeds/128, 127), 1)
    shown = front
  end subroutine
  subroutine byte_blend(n, alpha, blended)
    integer, intent(in) :: n, alpha
    integer, intent(out) :: blended(n)
    integer :: c, i, j, mixed
    do j = 1, n
      do i = 1, n
        do c = 1, 3
          mixed = (alpha*iand(int(front(c,i,j)), 255) + (256 - alpha)*iand(int(back(c,i,j)), 255))/256
          shown(c,i,j) = int(min(mixed, 127), 1)
        end do
      end do
      blended(j) = shown(2,j,j)
    end do
  end subroutine
end module byte_blend_m
