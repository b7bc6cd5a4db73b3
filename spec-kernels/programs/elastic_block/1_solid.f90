! Explicit dynamics of a rubber block, on tetrahedra, with derived types and small matrices.
module tensors
  implicit none
  integer, parameter :: dp = kind(1d0)
contains
  pure function cross(a, b)
    real(dp), intent(in) :: a(3), b(3)
    real(dp) :: cross(3)
    cross = [a(2)*b(3) - a(3)*b(2), a(3)*b(1) - a(1)*b(3), a(1)*b(2) - a(2)*b(1)]
  end function

  pure subroutine invert(a, inverse, determinant)
    real(dp), intent(in) :: a(3,3)
    real(dp), intent(out) :: inverse(3,3), determinant
    inverse(1,:) = cross(a(:,2), a(:,3))
    inverse(2,:) = cross(a(:,3), a(:,1))
    inverse(3,:) = cross(a(:,1), a(:,2))
    determinant = dot_product(inverse(1,:), a(:,1))
    inverse = inverse*(1/determinant)
  end subroutine
end module

module solid
  use tensors
  implicit none
  type node
    real(dp) :: x(3), v(3) = 0, force(3) = 0, mass = 0
  end type
  type element
    integer :: corner(4)
    real(dp) :: to_rest(3,3), volume
  end type
  type body
    type(node), allocatable :: nodes(:)
    type(element), allocatable :: elements(:)
    real(dp) :: shear = 1, bulk = 4, energy = 0
  contains
    procedure :: mesh, find_forces, move
  end type
contains
  ! Six tetrahedra to each cube, one for each order of the axes.
  subroutine mesh(self, n)
    class(body), intent(out) :: self
    integer, intent(in) :: n
    integer, parameter :: orders(3,6) = reshape([1,2,3, 1,3,2, 2,1,3, 2,3,1, 3,1,2, 3,2,1], [3,6])
    integer :: i, j, k, s, c, last, jump(3)
    allocate (self%nodes((n + 1)**3), self%elements(6*n**3))
    jump = [1, n + 1, (n + 1)**2]
    do concurrent (k = 0:n, j = 0:n, i = 0:n)
      self%nodes(1 + sum([i, j, k]*jump))%x = [i, j, k]
    end do
    last = 0
    do k = 0, n - 1
      do j = 0, n - 1
        do i = 0, n - 1
          do s = 1, 6
            last = last + 1
            associate (e => self%elements(last))
              e%corner(1) = 1 + sum([i, j, k]*jump)
              do c = 1, 3
                e%corner(c + 1) = e%corner(c) + jump(orders(c,s))
              end do
              call invert(edges(self%nodes, e), e%to_rest, e%volume)
              e%volume = abs(e%volume)/6
              do c = 1, 4
                self%nodes(e%corner(c))%mass = self%nodes(e%corner(c))%mass + e%volume/4
              end do
            end associate
          end do
        end do
      end do
    end do
  end subroutine

  pure function edges(nodes, e)
    type(node), intent(in) :: nodes(:)
    type(element), intent(in) :: e
    real(dp) :: edges(3,3)
    integer :: c
    do c = 1, 3
      edges(:,c) = nodes(e%corner(c + 1))%x - nodes(e%corner(1))%x
    end do
  end function

  ! A neo-Hookean material.
  subroutine find_forces(self)
    class(body), intent(inout) :: self
    real(dp) :: stretch(3,3), back(3,3), stress(3,3), pull(3,4), swell, strain
    integer :: i, c
    self%energy = 0
    do i = 1, size(self%elements)
      associate (e => self%elements(i))
        stretch = matmul(edges(self%nodes, e), e%to_rest)
        call invert(stretch, back, swell)
        strain = log(swell)
        stress = self%shear*stretch + (self%bulk*strain - self%shear)*transpose(back)
        self%energy = self%energy + e%volume*(self%shear*((sum(stretch**2) - 3)/2 - strain) + self%bulk*strain**2/2)
        pull(:,2:) = -e%volume*matmul(stress, transpose(e%to_rest))
        pull(:,1) = -sum(pull(:,2:), 2)
        do c = 1, 4
          self%nodes(e%corner(c))%force = self%nodes(e%corner(c))%force + pull(:,c)
        end do
      end associate
    end do
  end subroutine

  subroutine move(self, dt)
    class(body), intent(inout) :: self
    real(dp), intent(in) :: dt
    integer :: i
    do i = 1, size(self%nodes)
      associate (n => self%nodes(i))
        n%v = 0.999_dp*n%v + dt/n%mass*n%force
        n%x = n%x + dt*n%v
        n%force = 0
      end associate
    end do
  end subroutine
end module
