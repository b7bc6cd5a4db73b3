! Lennard-Jones forces with a cutoff, each pair once.
!@ family short
!@ sizes 120 1500
!@ real(8) :: x(3,n), f(3,n)
!@ setup x = 6*x
!@ call pair_potential(n, x, f)
module pair_potential_m
  implicit none
contains
  subroutine pair_potential(n, x, f)
    integer, intent(in) :: n
    real(8), intent(in) :: x(3,n)
    real(8), intent(out) :: f(3,n)
    real(8) :: d(3), r2, s6
    integer :: i, j
    f = 0
    do i = 1, n - 1
      do j = i + 1, n
        d = x(:,i) - x(:,j)
        d = d - 6*anint(d/6)
        r2 = dot_product(d, d) + 0.5d0
        if (r2 < 6.25d0) then
          s6 = 1/r2**3
          d = 48*s6*(s6 - 0.5d0)/r2*d
          f(:,i) = f(:,i) + d
          f(:,j) = f(:,j) - d
        end if
      end do
    end do
  end subroutine
end module pair_potential_m
