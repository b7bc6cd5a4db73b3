! Mass fractions of a number of species that is small, and known only at run time.
!@ family short
!@ sizes 512 60000
!@ real(8) :: y(5,n), loss(5,n), density(n), next(5,n)
!@ call few_species(5, n, y, loss, density, next)
module few_species_m
  implicit none
contains
  subroutine few_species(species, n, y, loss, density, next)
    integer, intent(in) :: species, n
    real(8), intent(in) :: y(species,n), loss(species,n), density(n)
    real(8), intent(out) :: next(species,n)
    integer :: i, s
    do i = 1, n
      do s = 1, species
        next(s,i) = max(0d0, y(s,i) - 0.1d0*density(i)*loss(s,i))
      end do
    end do
  end subroutine
end module few_species_m
