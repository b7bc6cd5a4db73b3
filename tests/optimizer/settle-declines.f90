! Each column needs a row of another length.
!@ declines settle another shape in any iteration
!@ data real(8) :: a(n, m), b(n, m)
!@ run call work(a, b, n, m)
!@ run call work(a, b, n/2, m)
module kernel
  real(8), allocatable :: row(:)
contains
  subroutine work(a, b, n, m)
    real(8) :: a(n, m), b(n, m)
    do j = 1, m
      row = 2*a(:min(j, n), j)
      b(:size(row), j) = row*size(row)
    end do
  end subroutine
end module
