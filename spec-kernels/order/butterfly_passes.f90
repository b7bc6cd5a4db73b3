! The passes of a self-sorting Fourier transform of radix 2.
!@ family order
!@ sizes 256 262144
!@ complex(8) :: x(n), w(n), a(n), b(n)
!@ setup w = w/2
!@ call butterfly_passes(n, w, x, a, b)
module butterfly_passes_m
  implicit none
contains
  pure subroutine pass(l, m, w, x, y)
    integer, intent(in) :: l, m
    complex(8), intent(in) :: w(m,l), x(m,l,2)
    complex(8), intent(out) :: y(m,2,l)
    integer :: j, k
    do j = 1, l
      do k = 1, m
        y(k,1,j) = x(k,j,1) + x(k,j,2)
        y(k,2,j) = w(1,j)*(x(k,j,1) - x(k,j,2))
      end do
    end do
  end subroutine

  subroutine butterfly_passes(n, w, x, a, b)
    integer, intent(in) :: n
    complex(8), intent(in) :: w(n), x(n)
    complex(8), intent(out) :: a(n), b(n)
    integer :: m
    a = x
    m = 1
    do while (4*m <= n)
      call pass(n/(2*m), m, w, a, b)
      call pass(n/(4*m), 2*m, w, b, a)
      m = 4*m
    end do
  end subroutine
end module butterfly_passes_m
