! Semi-Lagrangian advection with cubic weights along one axis.
!@ family gather
!@ sizes 50 900
!@ real(8) :: q(-3:n+4,n), u(n,n), qn(n,n)
!@ call departure_points(q, u, qn)
module departure_points_m
  implicit none
contains
  subroutine departure_points(q, u, qn)
    real(8), intent(in) :: q(-3:,:), u(:,:)
    real(8), intent(out) :: qn(:,:)
    real(8) :: x, a
    integer :: i, j, p
    do j = 1, size(u,2)
      do i = 1, size(u,1)
        x = i - u(i,j)
        p = floor(x)
        a = x - p
        qn(i,j) = -a*(1 - a)*(2 - a)/6*q(p-1,j) + (1 - a*a)*(2 - a)/2*q(p,j) &
            + a*(1 + a)*(2 - a)/2*q(p+1,j) - a*(1 - a*a)/6*q(p+2,j)
      end do
    end do
  end subroutine
end module departure_points_m
