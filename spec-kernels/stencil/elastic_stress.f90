! Fourth-order staggered update of the stresses in a two-dimensional elastic medium.
!@ family stencil
!@ sizes 50 1100
!@ real(4) :: vx(n,n), vz(n,n), lambda(n,n), mu(n,n), sxx(n,n), szz(n,n), sxz(n,n)
!@ call elastic_stress(vx, vz, lambda, mu, 0.01, sxx, szz, sxz)
module elastic_stress_m
  implicit none
contains
  subroutine elastic_stress(vx, vz, lambda, mu, dt, sxx, szz, sxz)
    real, intent(in), dimension(:,:) :: vx, vz, lambda, mu
    real, intent(in) :: dt
    real, intent(inout), dimension(:,:) :: sxx, szz, sxz
    real, parameter :: near = 9.0/8, far = -1.0/24
    real :: exx, ezz, exz, shear
    integer :: i, k
    do k = 3, size(vx,2) - 2
      do i = 3, size(vx,1) - 2
        exx = near*(vx(i,k) - vx(i-1,k)) + far*(vx(i+1,k) - vx(i-2,k))
        ezz = near*(vz(i,k) - vz(i,k-1)) + far*(vz(i,k+1) - vz(i,k-2))
        exz = near*(vx(i,k+1) - vx(i,k) + vz(i+1,k) - vz(i,k)) + far*(vx(i,k+2) - vx(i,k-1) + vz(i+2,k) - vz(i-1,k))
        shear = 0.25*(mu(i,k) + mu(i+1,k) + mu(i,k+1) + mu(i+1,k+1))
        sxx(i,k) = sxx(i,k) + dt*(lambda(i,k)*(exx + ezz) + 2*mu(i,k)*exx)
        szz(i,k) = szz(i,k) + dt*(lambda(i,k)*(exx + ezz) + 2*mu(i,k)*ezz)
        sxz(i,k) = sxz(i,k) + dt*shear*exz
      end do
    end do
  end subroutine
end module elastic_stress_m
