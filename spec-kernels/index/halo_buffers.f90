! Packs two faces of a block into message buffers, with a running place.
!@ family index
!@ sizes 17 130
!@ real(8) :: u(0:n+1,0:n+1,0:n+1,3), south(2*3*n*n), top(2*3*n*n)
!@ call halo_buffers(n, 3, u, south, top)
module halo_buffers_m
  implicit none
contains
  subroutine halo_buffers(n, fields, u, south, top)
    integer, intent(in) :: n, fields
    real(8), intent(in) :: u(0:n+1,0:n+1,0:n+1,fields)
    real(8), intent(out) :: south(*), top(*)
    integer :: i, j, k, f, p
    p = 0
    do f = 1, fields
      do k = 1, n
        do j = 1, 2
          do i = 1, n
            p = p + 1
            south(p) = u(i,j,k,f)
          end do
        end do
      end do
    end do
    p = 0
    do f = 1, fields
      do k = n-1, n
        do j = 1, n
          do i = 1, n
            p = p + 1
            top(p) = u(i,j,k,f)
          end do
        end do
      end do
    end do
  end subroutine
end module halo_buffers_m
