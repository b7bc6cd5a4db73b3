module heat
  implicit none
  type :: material
    real(8) :: properties(4)
  end type
contains
  ! It has arguments in both kinds of registers and on the stack, and a result in two.
  complex(8) function step(u, source, n, rate, stuff, a, b, c, d)
    integer, value :: n
    real(8), value :: rate
    type(material), value :: stuff
    real(8) :: u(n), source(n), a, b, c, d
    where (source > 0.1d0) u = u + rate*exp(-u/source)
    u = ((u*a + b)*u + c)*stuff%properties(3) + d
    step = cmplx(sum(u*source), maxval(u), 8)
  end function

  subroutine rows(table)
    real(8) :: table(:, :)
    integer :: j
    !$omp parallel do
    do j = 1, size(table, 2)
      table(:, j) = table(:, j)*0.3d0 + anint(j*table(:, j))
    end do
  end subroutine

  integer function count_down(n)
    integer, value :: n
    count_down = 0
    do while (n > 1)
      n = merge(n/2, 3*n + 1, mod(n, 2) == 0)
      count_down = count_down + 1
    end do
  end function
end module
