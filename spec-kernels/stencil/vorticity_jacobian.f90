! Arakawa's nine-point Jacobian on a periodic grid.
!@ family stencil
!@ sizes 45 1024
!@ real(8) :: psi(n,n), q(n,n), jac(n,n)
!@ call vorticity_jacobian(n, psi, q, jac)
module vorticity_jacobian_m
  implicit none
contains
  subroutine vorticity_jacobian(n, psi, q, jac)
    integer, intent(in) :: n
    real(8), intent(in) :: psi(n,n), q(n,n)
    real(8), intent(out) :: jac(n,n)
    integer :: i, j, e, w, s, t
    do j = 1, n
      t = merge(1, j + 1, j == n)
      s = merge(n, j - 1, j == 1)
      do i = 1, n
        e = merge(1, i + 1, i == n)
        w = merge(n, i - 1, i == 1)
        jac(i,j) = ((psi(e,j) - psi(w,j))*(q(i,t) - q(i,s)) - (psi(i,t) - psi(i,s))*(q(e,j) - q(w,j)) &
          + psi(e,j)*(q(e,t) - q(e,s)) - psi(w,j)*(q(w,t) - q(w,s)) &
          - psi(i,t)*(q(e,t) - q(w,t)) + psi(i,s)*(q(e,s) - q(w,s)) &
          + q(i,t)*(psi(e,t) - psi(w,t)) - q(i,s)*(psi(e,s) - psi(w,s)) &
          - q(e,j)*(psi(e,t) - psi(e,s)) + q(w,j)*(psi(w,t) - psi(w,s)))/12
      end do
    end do
  end subroutine
end module vorticity_jacobian_m
