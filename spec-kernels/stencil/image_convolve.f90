! Two-dimensional convolution with a filter whose size is known only at run time.
!@ family stencil
!@ sizes 57 1000
!@ real(4) :: image(n+4,n+4), filter(5,5), blurred(n,n)
!@ call image_convolve(image, filter, blurred)
module image_convolve_m
  implicit none
contains
  subroutine image_convolve(image, filter, blurred)
    real, intent(in) :: image(:,:), filter(:,:)
    real, intent(out) :: blurred(:,:)
    real :: total
    integer :: x, y, p, q, width, height
    width = size(filter,1)
    height = size(filter,2)
    do y = 1, size(blurred,2)
      do x = 1, size(blurred,1)
        total = 0
        do q = 1, height
          do p = 1, width
            total = total + filter(p,q)*image(x+width-p, y+height-q)
          end do
        end do
        blurred(x,y) = total
      end do
    end do
  end subroutine
end module image_convolve_m
