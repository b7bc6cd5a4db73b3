program main
  implicit none
  interface
    subroutine formulas(a, b, table, columns, dt, out)
      real(8), intent(in) :: a(:), b(:), table(:, :), columns(:, :), dt
      real(8), intent(out) :: out(:, :)
    end subroutine
  end interface
  integer, parameter :: n = 150
  real(8) :: a(n), b(n), table(n, 40), columns(45, n), whole(n, 9), part(n, 9)
  integer :: first, last
  call random_init(.true., .true.)
  call random_number(a)
  call random_number(b)
  call random_number(table)
  call random_number(columns)
  call formulas(a, b, table, columns, 0.37d0, whole)
  do first = 1, 9
    do last = first, n
      part = whole
      call formulas(a(first:last), b(first:last), table(first:last, :), columns(:, first:last), 0.37d0, part(first:last, :))
      if (any(part /= whole)) then
        print *, 'from', first, 'to', last, 'these formulas differ:', any(part /= whole, dim=1)
        stop 1
      end if
    end do
  end do
end program
