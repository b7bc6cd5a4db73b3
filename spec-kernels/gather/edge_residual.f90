! Fluxes on the edges of a mesh are added to the nodes at both ends.
!@ family gather
!@ sizes 1500 500000
!@ real(8) :: q(4,n), normal(2,3*n), res(4,n)
!@ integer :: ends(2,3*n)
!@ setup do i = 1, 3*n; ends(1,i) = (i + 2)/3; ends(2,i) = 1 + mod(ends(1,i) + mod(ends(2,i), 60), n); end do
!@ call edge_residual(ends, normal, q, res)
module edge_residual_m
  implicit none
contains
  subroutine edge_residual(ends, normal, q, res)
    integer, intent(in) :: ends(:,:)
    real(8), intent(in) :: normal(:,:), q(:,:)
    real(8), intent(out) :: res(:,:)
    real(8) :: flux(4), speed
    integer :: e, l, r
    res = 0
    do e = 1, size(ends,2)
      l = ends(1,e)
      r = ends(2,e)
      speed = (q(2,l) + q(2,r))*normal(1,e) + (q(3,l) + q(3,r))*normal(2,e)
      flux = 0.25d0*speed*(q(1:4,l) + q(1:4,r)) - 0.5d0*abs(speed)*(q(1:4,r) - q(1:4,l))
      res(1:4,l) = res(1:4,l) - flux
      res(1:4,r) = res(1:4,r) + flux
    end do
  end subroutine
end module edge_residual_m
