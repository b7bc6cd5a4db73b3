! Forces and energy of a chain of beads that are records.
!@ family short
!@ sizes 512 200000
!@ real(8) :: x(3,n), energy
!@ declarations type(bead), allocatable :: beads(:)
!@ checks call check(8, beads%force(2))
!@ setup beads = [(bead(x(:,k), 0d0, x(1,k)), k = 1, n)]
!@ call spring_network(beads, energy)
module spring_network_m
  implicit none
  type :: bead
    real(8) :: place(3), force(3), mass
  end type
contains
  subroutine spring_network(beads, energy)
    type(bead), intent(inout) :: beads(:)
    real(8), intent(out) :: energy
    real(8) :: d(3), length
    integer :: b
    energy = 0
    do b = 1, size(beads)
      beads(b)%force = [0d0, 0d0, -9.81d0*beads(b)%mass]
    end do
    do b = 2, size(beads)
      d = beads(b)%place - beads(b-1)%place
      length = sqrt(dot_product(d, d))
      energy = energy + 0.5d0*(length - 0.4d0)**2
      d = d*(length - 0.4d0)/length
      beads(b)%force = beads(b)%force - d
      beads(b-1)%force = beads(b-1)%force + d
    end do
  end subroutine
end module spring_network_m
