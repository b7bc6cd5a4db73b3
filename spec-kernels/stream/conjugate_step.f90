! The vector updates and inner products of one conjugate-gradient step.
!@ family stream
!@ sizes 850 2500000
!@ real(8) :: p(n), ap(n), diagonal(n), r(n), x(n), rnew(n), z(n), rz
!@ call conjugate_step(p, ap, diagonal, r, x, rnew, z, rz)
module conjugate_step_m
  implicit none
contains
  subroutine conjugate_step(p, ap, diagonal, r, x, rnew, z, rz)
    real(8), intent(in), contiguous :: p(:), ap(:), diagonal(:), r(:)
    real(8), intent(inout), contiguous :: x(:), rnew(:), z(:)
    real(8), intent(out) :: rz
    real(8) :: alpha
    alpha = 0.25d0*size(p)/dot_product(p, ap)
    x = x + alpha*p
    rnew = r - alpha*ap
    z = rnew/diagonal
    rz = dot_product(rnew, z)
  end subroutine
end module conjugate_step_m
