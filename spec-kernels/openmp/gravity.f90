! All-pairs forces on three-element vectors. With OpenMP.
!@ family short
!@ sizes 200 2500
!@ real(8) :: pos(3,n), mass(n), acc(3,n)
!@ call gravity(pos, mass, acc)
module gravity_m
  implicit none
contains
  subroutine gravity(pos, mass, acc)
    real(8), intent(in) :: pos(:,:), mass(:)
    real(8), intent(out) :: acc(:,:)
    real(8) :: d(3), total(3), r2
    integer :: i, j
    !$omp parallel do private(d, total, r2) schedule(static)
    do i = 1, size(mass)
      total = 0
      do j = 1, size(mass)
        d = pos(:,j) - pos(:,i)
        r2 = dot_product(d, d) + 1d-3
        total = total + mass(j)*d/(r2*sqrt(r2))
      end do
      acc(:,i) = total
    end do
  end subroutine
end module gravity_m
