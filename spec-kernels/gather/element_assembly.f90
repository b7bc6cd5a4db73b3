! Finite-element operator applied one tetrahedron at a time: gather by vector subscript, multiply, scatter.
!@ family gather
!@ sizes 100 60000
!@ real(8) :: stiffness(4,4,5*n), u(n), residual(n)
!@ integer :: nodes(4,5*n)
!@ setup do i = 1, 5*n; do j = 1, 4; nodes(j,i) = 1 + mod(i/5 + 20*j + mod(nodes(j,i), 20), n); end do; end do
!@ call element_assembly(nodes, stiffness, u, residual)
module element_assembly_m
  implicit none
contains
  subroutine element_assembly(nodes, stiffness, u, residual)
    integer, intent(in) :: nodes(:,:)
    real(8), intent(in) :: stiffness(:,:,:), u(:)
    real(8), intent(out) :: residual(:)
    real(8) :: local(4)
    integer :: element, a
    residual = 0
    do element = 1, size(nodes,2)
      local = u(nodes(:,element))
      do a = 1, 4
        residual(nodes(a,element)) = residual(nodes(a,element)) + sum(stiffness(:,a,element)*local)
      end do
    end do
  end subroutine
end module element_assembly_m
