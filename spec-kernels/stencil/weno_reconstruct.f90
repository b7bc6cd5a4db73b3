! Fifth-order WENO face values, through a small function that takes a section.
!@ family stencil
!@ sizes 52 800
!@ real(8) :: q(-2:n+3,n), left(0:n,n), right(0:n,n)
!@ call weno_reconstruct(q, left, right)
module weno_reconstruct_m
  implicit none
  integer, parameter, private :: wp = kind(1d0)
contains
  subroutine weno_reconstruct(q, left, right)
    real(wp), intent(in) :: q(-2:,:)
    real(wp), intent(out) :: left(0:,:), right(0:,:)
    integer :: i, j
    do j = 1, size(q,2)
      do i = 0, ubound(left,1)
        left(i,j) = weno5(q(i-2:i+2,j))
        right(i,j) = weno5(q(i+3:i-1:-1,j))
      end do
    end do
  end subroutine
  pure function weno5(v) result(face)
    real(wp), intent(in) :: v(-2:)
    real(wp) :: face, beta(3), w(3), guess(3)
    real(wp), parameter :: ideal(3) = [0.1_wp, 0.6_wp, 0.3_wp]
    beta(1) = 13*(v(-2) - 2*v(-1) + v(0))**2 + 3*(v(-2) - 4*v(-1) + 3*v(0))**2
    beta(2) = 13*(v(-1) - 2*v(0) + v(1))**2 + 3*(v(-1) - v(1))**2
    beta(3) = 13*(v(0) - 2*v(1) + v(2))**2 + 3*(3*v(0) - 4*v(1) + v(2))**2
    w = ideal/(1e-6_wp + beta)**2
    guess = [2*v(-2) - 7*v(-1) + 11*v(0), -v(-1) + 5*v(0) + 2*v(1), 2*v(0) + 5*v(1) - v(2)]
    face = sum(w*guess)/(6*sum(w))
  end function
end module weno_reconstruct_m
