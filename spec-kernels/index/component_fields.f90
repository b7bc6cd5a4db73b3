! Fields that are allocatable components of a record, reached through ASSOCIATE.
!@ family index
!@ sizes 18 100
!@ real(8) :: seed_field(n,n,n), total
!@ call component_fields(seed_field, total)
module component_fields_m
  implicit none
  type :: grid
    real(8), allocatable :: u(:,:,:), v(:,:,:), h(:,:,:)
    integer :: is, ie
  end type
  type(grid) :: g
contains
  subroutine component_fields(a, total)
    real(8), intent(in) :: a(:,:,:)
    real(8), intent(out) :: total
    integer :: i, j, k, n
    n = size(a,1)
    if (.not. allocated(g%u)) then
      allocate(g%u(-1:n-2,-1:n-2,n), g%v(-1:n-2,-1:n-2,n), g%h(-1:n-2,-1:n-2,n))
      g%u = a
      g%v = 2*a
      g%h = 0
      g%is = 0
      g%ie = n - 3
    end if
    associate (u => g%u, v => g%v)
      do k = 1, n
        do j = g%is, g%ie
          do i = g%is, g%ie
            g%h(i,j,k) = 0.5d0*g%h(i,j,k) - (u(i+1,j,k) - u(i-1,j,k) + v(i,j+1,k) - v(i,j-1,k))
          end do
        end do
      end do
    end associate
    total = g%h(1,2,3)
  end subroutine
end module component_fields_m
