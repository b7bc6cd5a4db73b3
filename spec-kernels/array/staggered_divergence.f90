! Face fluxes and their differences, as array sections.
!@ family array
!@ sizes 20 130
!@ real(8) :: q(n,n,n), u(n+1,n,n), v(n,n+1,n), w(n,n,n+1), d(n,n,n)
!@ call staggered_divergence(n, q, u, v, w, d)
module staggered_divergence_m
  implicit none
contains
  subroutine staggered_divergence(n, q, u, v, w, d)
    integer, intent(in) :: n
    real(8), intent(in) :: q(n,n,n), u(n+1,n,n), v(n,n+1,n), w(n,n,n+1)
    real(8), intent(out) :: d(n,n,n)
    real(8) :: fx(n+1,n,n), fy(n,n+1,n), fz(n,n,n+1)
    fx = 0
    fy = 0
    fz = 0
    fx(2:n,:,:) = 0.5d0*u(2:n,:,:)*(q(1:n-1,:,:) + q(2:n,:,:))
    fy(:,2:n,:) = 0.5d0*v(:,2:n,:)*(q(:,1:n-1,:) + q(:,2:n,:))
    fz(:,:,2:n) = 0.5d0*w(:,:,2:n)*(q(:,:,1:n-1) + q(:,:,2:n))
    d = fx(2:,:,:) - fx(:n,:,:) + fy(:,2:,:) - fy(:,:n,:) + fz(:,:,2:) - fz(:,:,:n)
  end subroutine
end module staggered_divergence_m
