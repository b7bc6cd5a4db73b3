! Land-surface scheme: SELECT CASE on the kind of cover.
!@ family mask
!@ sizes 75 1200
!@ real(4) :: sun(n,n), snow(n,n), skin(n,n), absorbed(n,n)
!@ integer :: cover(n,n)
!@ setup cover = mod(cover, 7); sun = sun - 0.6; skin = 270 + 20*(skin - 1)
!@ call surface_albedo(cover, sun, snow, skin, absorbed)
module surface_albedo_m
  implicit none
  integer, parameter :: ocean = 0, sea_ice = 1, glacier = 2, forest = 3, grass = 5
contains
  subroutine surface_albedo(cover, sun, snow, skin, absorbed)
    integer, intent(in) :: cover(:,:)
    real, intent(in), dimension(:,:) :: sun, snow, skin
    real, intent(out) :: absorbed(:,:)
    real :: albedo
    integer :: i, j
    do j = 1, size(cover,2)
      do i = 1, size(cover,1)
        absorbed(i,j) = 0
        if (sun(i,j) <= 0) cycle
        select case (cover(i,j))
        case (ocean)
          albedo = 0.037/(1.1*sun(i,j) + 0.15)
        case (sea_ice, glacier)
          albedo = 0.8
          if (skin(i,j) > 272.15) albedo = max(0.5, 0.8 - 0.075*(skin(i,j) - 272.15))
        case (forest:grass)
          albedo = 0.14 + 0.4*snow(i,j)/(snow(i,j) + 1)
        case default
          albedo = 0.3
        end select
        absorbed(i,j) = 1361*sun(i,j)*(1 - albedo)
      end do
    end do
  end subroutine
end module surface_albedo_m
