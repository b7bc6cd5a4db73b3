! Unstable neighbouring levels of each column are mixed, down to the sea floor.
!@ family mask
!@ sizes 24 200
!@ real(8) :: before(n,n,24), t(n,n,24), dz(24)
!@ integer :: floor_level(n,n)
!@ setup floor_level = 12 + mod(floor_level, 13)
!@ call convective_adjust(floor_level, dz, before, t)
module convective_adjust_m
  implicit none
contains
  subroutine convective_adjust(floor_level, dz, before, t)
    integer, intent(in) :: floor_level(:,:)
    real(8), intent(in) :: dz(:), before(:,:,:)
    real(8), intent(out) :: t(:,:,:)
    real(8) :: mixed
    integer :: i, j, k
    t = before
    do j = 1, size(t,2)
      do i = 1, size(t,1)
        do k = 1, floor_level(i,j) - 1
          if (t(i,j,k) < t(i,j,k+1)) then
            mixed = (dz(k)*t(i,j,k) + dz(k+1)*t(i,j,k+1))/(dz(k) + dz(k+1))
            t(i,j,k) = mixed
            t(i,j,k+1) = mixed
          end if
        end do
      end do
    end do
  end subroutine
end module convective_adjust_m
