! All of this module is inside the subset, so fhoist compiles it whole.
module stencil
  implicit none
  private
  public :: dp, diffuse

  integer, parameter :: dp = kind(1d0)

contains

  ! One explicit time step. The border keeps its values.
  pure subroutine diffuse(u, next, rate)
    real(dp), intent(in) :: u(0:, 0:), rate
    real(dp), intent(inout) :: next(0:, 0:)
    integer :: i, j

    do j = 1, ubound(u, 2) - 1
      do i = 1, ubound(u, 1) - 1
        next(i, j) = u(i, j) + rate * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j))
      end do
    end do
  end subroutine diffuse

end module stencil
