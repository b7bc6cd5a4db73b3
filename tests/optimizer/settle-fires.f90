! The first column allocates the row, or gives it another length. The others find it ready.
!@ fires settle
!@ data real(8) :: a(n, m), b(n, m)
!@ run call work(a, b, n, m)
!@ run call work(a, b, n/2, m)
module kernel
  real(8), allocatable :: row(:)
contains
  subroutine work(a, b, n, m)
    real(8) :: a(n, m), b(n, m)
    do j = 1, m
      row = 2*a(:, j)
      b(:, j) = b(:, j) + row*size(row)
    end do
  end subroutine
end module
