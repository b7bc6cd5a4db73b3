! Polynomial heat capacities of a few species, whose number is known only at run time.
!@ family short
!@ sizes 500 300000
!@ real(8) :: y(7,n), c(5,7), t(n), cp(n)
!@ call species_mixture(y, c, t, cp)
module species_mixture_m
  implicit none
contains
  subroutine species_mixture(y, c, t, cp)
    real(8), intent(in) :: y(:,:), c(:,:), t(:)
    real(8), intent(out) :: cp(:)
    real(8) :: p
    integer :: i, s, k
    do i = 1, size(t)
      cp(i) = 0
      do s = 1, size(y,1)
        p = c(size(c,1),s)
        do k = size(c,1) - 1, 1, -1
          p = p*t(i) + c(k,s)
        end do
        cp(i) = cp(i) + y(s,i)*p
      end do
    end do
  end subroutine
end module species_mixture_m
