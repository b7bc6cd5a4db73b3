! A residual that is stored over its right side: one array is passed twice.
!@ family stencil
!@ sizes 17 130
!@ real(8) :: u(n,n,n), r(n,n,n)
!@ call in_place_residual(n, u, r, r)
module in_place_residual_m
  implicit none
contains
  subroutine in_place_residual(n, u, v, r)
    integer, intent(in) :: n
    real(8) :: u(n,n,n), v(n,n,n), r(n,n,n), faces(n)
    integer :: i, j, k
    do k = 2, n-1
      do j = 2, n-1
        do i = 1, n
          faces(i) = u(i,j-1,k) + u(i,j+1,k) + u(i,j,k-1) + u(i,j,k+1)
        end do
        do i = 2, n-1
          r(i,j,k) = 0.5d0*v(i,j,k) + 2*u(i,j,k) - 0.1d0*(faces(i-1) + faces(i) + faces(i+1))
        end do
      end do
    end do
  end subroutine
end module in_place_residual_m
