! Upwind advection with EOSHIFT and MERGE.
!@ family array
!@ sizes 70 1300
!@ real(8) :: q(n,n), u(n,n), v(n,n), qn(n,n)
!@ setup u = u - 1; v = v - 1
!@ call upwind_shift(q, u, v, qn, 0.1d0)
module upwind_shift_m
  implicit none
contains
  subroutine upwind_shift(q, u, v, qn, c)
    real(8), intent(in) :: q(:,:), u(:,:), v(:,:), c
    real(8), intent(out) :: qn(:,:)
    qn = q - c*u*merge(q - eoshift(q, -1, dim=1), eoshift(q, 1, dim=1) - q, u > 0) &
        - c*v*merge(q - eoshift(q, -1, dim=2), eoshift(q, 1, dim=2) - q, v > 0)
  end subroutine
end module upwind_shift_m
