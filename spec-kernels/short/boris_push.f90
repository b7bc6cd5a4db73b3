! Moves charged particles, held as an array of records, with an array-valued cross product.
!@ family short
!@ sizes 500 400000
!@ real(8) :: e(3,n), b(3,n)
!@ declarations type(particle), allocatable :: swarm(:)
!@ setup allocate(swarm(n)); do i = 1, n; swarm(i) = particle(e(:,i), b(3:1:-1,i), e(1,i)); end do
!@ checks do i = 1, 3; call check(8, swarm%x(i)); call check(8, swarm%v(i)); end do
!@ call boris_push(swarm, e, b, 0.01d0)
module boris_push_m
  implicit none
  type particle
    real(8) :: x(3), v(3), charge_to_mass
  end type
contains
  subroutine boris_push(swarm, e, b, dt)
    type(particle), intent(inout) :: swarm(:)
    real(8), intent(in) :: e(:,:), b(:,:), dt
    real(8) :: half, t(3), v(3)
    integer :: p
    do p = 1, size(swarm)
      associate (this => swarm(p))
        half = 0.5d0*dt*this%charge_to_mass
        v = this%v + half*e(1:3,p)
        t = half*b(1:3,p)
        v = v + cross(v + cross(v, t), 2*t/(1 + sum(t**2)))
        this%v = v + half*e(1:3,p)
        this%x = this%x + dt*this%v
      end associate
    end do
  end subroutine
  pure function cross(a, b)
    real(8), intent(in) :: a(3), b(3)
    real(8) :: cross(3)
    cross = [a(2)*b(3) - a(3)*b(2), a(3)*b(1) - a(1)*b(3), a(1)*b(2) - a(2)*b(1)]
  end function
end module boris_push_m
