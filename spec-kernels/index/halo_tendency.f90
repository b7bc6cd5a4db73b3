! A weather model's tendency, with memory bounds and the vertical in the middle.
!@ family index
!@ sizes 20 170
!@ real(4) :: f(-2:n+3,30,-2:n+3), kh(-2:n+3,30,-2:n+3), mu(-2:n+3,-2:n+3), tend(-2:n+3,30,-2:n+3)
!@ call halo_tendency(f, kh, mu, tend, -2, n+3, 1, 30, -2, n+3, 1, n, 1, 29, 1, n)
module halo_tendency_m
  implicit none
contains
  subroutine halo_tendency(f, kh, mu, tend, ims, ime, kms, kme, jms, jme, its, ite, kts, kte, jts, jte)
    integer, intent(in) :: ims, ime, kms, kme, jms, jme, its, ite, kts, kte, jts, jte
    real, intent(in) :: f(ims:ime,kms:kme,jms:jme), kh(ims:ime,kms:kme,jms:jme), mu(ims:ime,jms:jme)
    real, intent(inout) :: tend(ims:ime,kms:kme,jms:jme)
    real :: west, east, south, north
    integer :: i, j, k
    do j = jts, jte
      do k = kts, kte
        do i = its, ite
          west = 0.25*(kh(i,k,j) + kh(i-1,k,j))*(mu(i,j) + mu(i-1,j))
          east = 0.25*(kh(i+1,k,j) + kh(i,k,j))*(mu(i+1,j) + mu(i,j))
          south = 0.25*(kh(i,k,j) + kh(i,k,j-1))*(mu(i,j) + mu(i,j-1))
          north = 0.25*(kh(i,k,j+1) + kh(i,k,j))*(mu(i,j+1) + mu(i,j))
          tend(i,k,j) = 0.5*tend(i,k,j) + east*(f(i+1,k,j) - f(i,k,j)) - west*(f(i,k,j) - f(i-1,k,j)) &
              + north*(f(i,k,j+1) - f(i,k,j)) - south*(f(i,k,j) - f(i,k,j-1))
        end do
      end do
    end do
  end subroutine
end module halo_tendency_m
