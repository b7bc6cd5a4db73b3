! Cloud cover seen from above under maximum-random overlap, and the level of the cloud top.
!@ family order
!@ sizes 17 3000
!@ real(4) :: cover(n,60), total(n,60)
!@ integer :: top(n)
!@ setup cover = 0.2*(cover - 0.5)
!@ call cloud_overlap(n, 60, cover, total, top)
module cloud_overlap_m
  implicit none
contains
  subroutine cloud_overlap(columns, levels, cover, total, top)
    integer, intent(in) :: columns, levels
    real, intent(in) :: cover(columns,levels)
    real, intent(out) :: total(columns,levels)
    integer, intent(out) :: top(columns)
    real :: clear, previous
    integer :: i, k
    do i = 1, columns
      clear = 1
      previous = 0
      top(i) = 0
      do k = 1, levels
        clear = clear*(1 - max(cover(i,k), previous))/(1 - min(previous, 0.999))
        previous = cover(i,k)
        total(i,k) = 1 - clear
        if (top(i) == 0 .and. cover(i,k) > 0.18) top(i) = k
      end do
    end do
  end subroutine
end module cloud_overlap_m
