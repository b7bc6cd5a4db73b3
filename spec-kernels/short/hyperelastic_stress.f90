! Stress at quadrature points from 3 x 3 deformation gradients, with MATMUL and TRANSPOSE.
!@ family short
!@ sizes 300 300000
!@ real(8) :: f(3,3,n), stress(3,3,n)
!@ setup do i = 1, 3; f(i,i,:) = f(i,i,:) + 3; end do
!@ call hyperelastic_stress(f, 1.2d0, 0.8d0, stress)
module hyperelastic_stress_m
  implicit none
contains
  subroutine hyperelastic_stress(f, bulk, shear, stress)
    real(8), intent(in) :: f(:,:,:), bulk, shear
    real(8), intent(out) :: stress(:,:,:)
    real(8) :: g(3,3), b(3,3), volume, mean
    integer :: point, i
    do point = 1, size(f,3)
      g = f(:,:,point)
      volume = determinant(g)
      b = matmul(g, transpose(g))
      mean = (b(1,1) + b(2,2) + b(3,3))/3
      b = (shear/volume)*b
      do i = 1, 3
        b(i,i) = b(i,i) - shear*mean/volume + bulk*(volume - 1)
      end do
      stress(:,:,point) = b
    end do
  end subroutine
  pure real(8) function determinant(a)
    real(8), intent(in) :: a(3,3)
    determinant = a(1,1)*(a(2,2)*a(3,3) - a(2,3)*a(3,2)) - a(1,2)*(a(2,1)*a(3,3) - a(2,3)*a(3,1)) &
                  + a(1,3)*(a(2,1)*a(3,2) - a(2,2)*a(3,1))
  end function
end module hyperelastic_stress_m
