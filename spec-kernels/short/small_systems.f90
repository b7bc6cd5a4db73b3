! Gaussian elimination of many systems of order 4.
!@ family short
!@ sizes 150 120000
!@ real(8) :: a(4,4,n), b(4,n), x(4,n)
!@ setup do i = 1, 4; a(i,i,:) = a(i,i,:) + 5; end do
!@ call small_systems(n, a, b, x)
module small_systems_m
  implicit none
contains
  subroutine small_systems(n, a, b, x)
    integer, intent(in) :: n
    real(8), intent(in) :: a(4,4,n), b(4,n)
    real(8), intent(out) :: x(4,n)
    real(8) :: m(4,4), r(4), f
    integer :: e, i, k
    do e = 1, n
      m = a(:,:,e)
      r = b(:,e)
      do k = 1, 3
        do i = k + 1, 4
          f = m(i,k)/m(k,k)
          m(i,k+1:) = m(i,k+1:) - f*m(k,k+1:)
          r(i) = r(i) - f*r(k)
        end do
      end do
      do k = 4, 1, -1
        x(k,e) = (r(k) - dot_product(m(k,k+1:), x(k+1:,e)))/m(k,k)
      end do
    end do
  end subroutine
end module small_systems_m
