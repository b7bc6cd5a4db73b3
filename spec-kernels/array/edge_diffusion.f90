! Edge-preserving diffusion, written with EOSHIFT, temporaries and an elemental function.
!@ family array
!@ sizes 84 1300
!@ real(4) :: image(n,n), smoothed(n,n)
!@ call edge_diffusion(image, 0.2, smoothed)
module edge_diffusion_m
  implicit none
contains
  subroutine edge_diffusion(image, dt, smoothed)
    real, intent(in) :: image(:,:), dt
    real, intent(out) :: smoothed(:,:)
    real, allocatable :: east(:,:), north(:,:)
    east = conducted(eoshift(image, 1, dim=1) - image)
    north = conducted(eoshift(image, 1, boundary=1.0, dim=2) - image)
    smoothed = image + dt*(east - eoshift(east, -1, dim=1) + north - eoshift(north, -1, dim=2))
  end subroutine
  elemental real function conducted(gradient)
    real, intent(in) :: gradient
    conducted = gradient/(1 + 4*gradient**2)
  end function
end module edge_diffusion_m
