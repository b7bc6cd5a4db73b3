! A complex inner product.
!@ family stream
!@ sizes 700 1500000
!@ complex(8) :: x(n), y(n), total(1)
!@ call complex_dot(x, y, total(1))
module complex_dot_m
  implicit none
contains
  subroutine complex_dot(x, y, total)
    complex(8), intent(in) :: x(:), y(:)
    complex(8), intent(out) :: total
    total = dot_product(x, y)
  end subroutine
end module complex_dot_m
