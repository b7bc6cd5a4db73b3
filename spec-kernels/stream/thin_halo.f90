! Periodic halos two cells wide, in all three directions.
!@ family stream
!@ sizes 17 128
!@ real(8) :: f(-1:n+2,-1:n+2,-1:n+2)
!@ call thin_halo(n, 2, f)
module thin_halo_m
  implicit none
contains
  subroutine thin_halo(n, h, f)
    integer, intent(in) :: n, h
    real(8), intent(inout) :: f(1-h:n+h,1-h:n+h,1-h:n+h)
    integer :: i, j, k
    do k = 1, n
      do j = 1, n
        do i = 1, h
          f(1-i,j,k) = f(n+1-i,j,k)
          f(n+i,j,k) = f(i,j,k)
        end do
      end do
    end do
    f(:,1-h:0,1:n) = f(:,n-h+1:n,1:n)
    f(:,n+1:n+h,1:n) = f(:,1:h,1:n)
    f(:,:,1-h:0) = f(:,:,n-h+1:n)
    f(:,:,n+1:n+h) = f(:,:,1:h)
  end subroutine
end module thin_halo_m
