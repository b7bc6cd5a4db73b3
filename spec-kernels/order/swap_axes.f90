! The transposition between two passes of a three-dimensional FFT.
!@ family order
!@ sizes 22 144
!@ complex(4) :: pencil(n,n+1,n+2), turned(n+2,n,n+1)
!@ call swap_axes(pencil, 0.125, turned)
module swap_axes_m
  implicit none
contains
  subroutine swap_axes(pencil, scale, turned)
    complex, intent(in) :: pencil(:,:,:)
    real, intent(in) :: scale
    complex, intent(out) :: turned(:,:,:)
    integer :: x, y, z
    do z = 1, size(pencil,3)
      do y = 1, size(pencil,2)
        do x = 1, size(pencil,1)
          turned(z,x,y) = scale*pencil(x,y,z)
        end do
      end do
    end do
  end subroutine
end module swap_axes_m
