! Vectors of a length known only at run time are scaled to unit length.
!@ family short
!@ sizes 500 600000
!@ real(4) :: v(3,n), w(3,n)
!@ call unit_normals(v, w)
module unit_normals_m
  implicit none
contains
  subroutine unit_normals(v, w)
    real, intent(in) :: v(:,:)
    real, intent(out) :: w(:,:)
    integer :: i
    do i = 1, size(v,2)
      w(:,i) = v(:,i)/sqrt(sum(v(:,i)**2))
    end do
  end subroutine
end module unit_normals_m
