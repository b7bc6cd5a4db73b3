! CLASS and WRITE send this module to the host, and fhoist still compiles its loops.
module plates
  use stencil, only: dp, diffuse
  implicit none
  private

  type, public :: plate
    real(dp), allocatable :: u(:, :)
  contains
    procedure :: warm, advance, report
  end type plate

contains

  subroutine warm(this, n)
    class(plate), intent(out) :: this
    integer, intent(in) :: n
    integer :: i, j

    if (n < 1) error stop 'a plate needs at least one cell'
    allocate (this%u(0:n + 1, 0:n + 1))
    do j = 0, n + 1
      do i = 0, n + 1
        this%u(i, j) = real(i * (n + 1 - i), dp) * j * (n + 1 - j) / real(n, dp)**4
      end do
    end do
  end subroutine warm

  subroutine advance(this, steps)
    class(plate), intent(inout) :: this
    integer, intent(in) :: steps
    real(dp), allocatable :: half(:, :)
    integer :: step

    allocate (half, source=this%u)
    do step = 1, steps
      call diffuse(this%u, half, 0.2_dp)
      call diffuse(half, this%u, 0.2_dp)
    end do
  end subroutine advance

  subroutine report(this)
    class(plate), intent(in) :: this
    real(dp) :: total

    total = sum(this%u)
    write (*, '(a, f0.6)') 'heat left: ', total
  end subroutine report

end module plates
