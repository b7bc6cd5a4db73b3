! Complex transforms of many columns by a table of roots.
!@ family dense
!@ sizes 40 260
!@ complex(8) :: roots(n,n), x(n,n), y(n,n)
!@ call discrete_fourier(roots, x, y)
module discrete_fourier_m
  implicit none
contains
  subroutine discrete_fourier(roots, x, y)
    complex(8), intent(in) :: roots(:,:), x(:,:)
    complex(8), intent(out) :: y(:,:)
    complex(8) :: total
    integer :: j, k, m
    do m = 1, size(x,2)
      do k = 1, size(x,1)
        total = 0
        do j = 1, size(x,1)
          total = total + roots(k,j)*x(j,m)
        end do
        y(k,m) = total
      end do
    end do
  end subroutine
end module discrete_fourier_m
