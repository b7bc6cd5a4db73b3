! Third-order vertical advection in a weather model's (i,k,j) layout, with memory and tile bounds as arguments.
!@ family weather
!@ sizes 21 210
!@ real(4) :: q(-4:n+5,33,-4:n+5), w(-4:n+5,33,-4:n+5), tendency(-4:n+5,33,-4:n+5), rdz(33)
!@ setup w = w - 1
!@ call vertical_advect(q, w, rdz, tendency, -4, n + 5, 1, 33, -4, n + 5, 1, n, 1, 32, 1, n)
module vertical_advect_m
  implicit none
contains
  subroutine vertical_advect(q, w, rdz, tendency, ims, ime, kms, kme, jms, jme, its, ite, kts, kte, jts, jte)
    integer, intent(in) :: ims, ime, kms, kme, jms, jme, its, ite, kts, kte, jts, jte
    real, intent(in) :: q(ims:ime,kms:kme,jms:jme), w(ims:ime,kms:kme,jms:jme), rdz(kms:kme)
    real, intent(inout) :: tendency(ims:ime,kms:kme,jms:jme)
    real :: flux(its:ite,kts:kte+1), face, far_below, below, above, far_above, speed
    integer :: i, j, k
    face(far_below, below, above, far_above, speed) = (7*(above + below) - (far_above + far_below) &
      + sign(1.0, speed)*((far_above - far_below) - 3*(above - below)))/12
    flux(:,kts) = 0
    flux(:,kte+1) = 0
    do j = jts, jte
      do k = kts + 2, kte - 1
        do i = its, ite
          flux(i,k) = w(i,k,j)*face(q(i,k-2,j), q(i,k-1,j), q(i,k,j), q(i,k+1,j), w(i,k,j))
        end do
      end do
      do i = its, ite
        flux(i,kts+1) = 0.5*w(i,kts+1,j)*(q(i,kts,j) + q(i,kts+1,j))
        flux(i,kte) = 0.5*w(i,kte,j)*(q(i,kte-1,j) + q(i,kte,j))
      end do
      do k = kts, kte
        do i = its, ite
          tendency(i,k,j) = tendency(i,k,j) - rdz(k)*(flux(i,k+1) - flux(i,k))
        end do
      end do
    end do
  end subroutine
end module vertical_advect_m
