! Strain and vorticity of a velocity gradient, with TRANSPOSE and MATMUL.
!@ family short
!@ sizes 300 250000
!@ real(8) :: g(3,3,n), q(n), nu(n)
!@ call tensor_invariants(g, q, nu)
module tensor_invariants_m
  implicit none
contains
  subroutine tensor_invariants(g, q, nu)
    real(8), intent(in) :: g(:,:,:)
    real(8), intent(out) :: q(:), nu(:)
    real(8) :: s(3,3), w(3,3), t(3,3)
    integer :: i
    do i = 1, size(q)
      s = 0.5d0*(g(:,:,i) + transpose(g(:,:,i)))
      w = g(:,:,i) - s
      t = matmul(s, s) + matmul(w, w)
      q(i) = -0.5d0*(t(1,1) + t(2,2) + t(3,3))
      nu(i) = 0.01d0*norm2(s)
    end do
  end subroutine
end module tensor_invariants_m
