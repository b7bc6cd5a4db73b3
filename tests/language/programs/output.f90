module output
  implicit none
  type point
    integer(2) :: tag
    real(8) :: x(2)
    character(3) :: name
  end type
  type, extends(point) :: marked
    logical :: seen
    complex :: z
  end type
contains
  function spelled(n) result(text)
    integer, intent(in) :: n
    character(6) :: text
    write (text, '(i0)') n
  end function

  subroutine lists(a, n, name)
    integer, intent(in) :: n
    real, intent(in) :: a(:, :)
    character(*), intent(in) :: name
    integer :: i, j
    integer, allocatable :: grown(:)
    print *, n, int(n, 1), int(n, 2), int(n, 8), 1.5, 2.5d0, (1.0, -2.0), (3d0, 4d0), .true., .false._1, name, 'it''s'
    print *
    print *, a
    print *, a(2, :), a(2:1:-1, 2), a(:, 2:1), 2 * a(1, :) + 1, a([2, 1], 3), transpose(a), a > 2
    write (*, '(3f6.1)') ((a(i, j), j = 1, 3), i = 1, 2)
    write (6, *) (i, 'x', i = 9, 1, -4), (j, j = 1, 0)
    grown = [(i * i, i = 1, n)]
    write (unit=*, fmt='(*(i0, :, ","))') grown, size(grown)
    print '(a)', trim(name)//'|'//spelled(n)//'|', [character(2) :: 'a', 'bc'], ''
  end subroutine

  subroutine formats(x)
    real(8), intent(in) :: x
    character(8) :: pieces(3), form
    pieces = [character(8) :: '(f8.2,', '1x,', 'es12.3)']
    form = '(g12.4)'
    print 10, x, -x
    write (*, 20) x
    write (*, pieces) x, x
    print form, x
    write (*, '(f6.2)', advance='no', decimal='comma', sign='plus', round='down') x
    write (*, *, delim='quote') 'Quoted'
10  format (' Mixed Case "', F8.3, '" It''s', /, 1P, E12.4)
20  format (7HHo, It', 2X, 2Ha1, 3H) (, "b", f5.1)
  end subroutine

  subroutine records()
    type(marked), target :: m(3)
    character(3), pointer :: names(:)
    integer :: i
    do i = 1, 3
      m(i) = marked(int(i, 2), [i, -i], repeat(achar(96 + i), 3), i > 1, cmplx(i, 1))
    end do
    print '(i3, 2f5.1, a4, l2, 2f5.1)', m(2), m
    print *, m%tag, m%name, m%z, m%x(2), m%name(2:3)
    names => m%name
    print *, names
  end subroutine

  subroutine internal_units()
    character(12) :: line, lines(4)
    character(80) :: message
    integer :: status, i
    lines = '-'
    write (line(3:), '(i4)') 42
    line(:2) = '<<'
    write (lines(2:3), '(i2)') 7, 8
    print '(a, "|")', line, lines
    message = ''
    write (line, '(20i2)', iostat=status, iomsg=message) (i, i = 1, 20)
    print *, status, trim(message)
    write (line, '(i2)', err=30) 1.5, 'a'
    print *, 'no error'
30  write (line, '(a)', iostat=status) 'fine'
    print *, status, line
  end subroutine
end module

program main
  use output
  call lists(reshape([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3]), 4, 'name  ')
  call formats(3.14159d0)
  call records()
  call internal_units()
end program
