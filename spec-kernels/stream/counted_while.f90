! A damped update written with DO WHILE, over arrays of assumed shape.
!@ family stream
!@ sizes 45 512
!@ real(8) :: u(n,n), v(n,n), w(n,n)
!@ call counted_while(u, v, w)
module counted_while_m
  implicit none
contains
  subroutine counted_while(u, v, w)
    real(8), intent(in) :: u(:,:), v(:,:)
    real(8), intent(inout) :: w(:,:)
    integer :: i, j
    j = 1
    do while (j <= size(w,2))
      i = 2
      do while (i < size(w,1))
        w(i,j) = 0.5d0*w(i,j) + v(i,j)*(u(i+1,j) - u(i-1,j))
        i = i + 1
      end do
      j = j + 1
    end do
  end subroutine
end module counted_while_m
