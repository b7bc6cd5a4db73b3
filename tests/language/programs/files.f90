module files
  implicit none
  type pair
    integer :: k
    real(8) :: x(2)
  end type
contains
  subroutine describe(unit)
    integer, intent(in) :: unit
    character(12) :: s(20)
    logical :: exists, is_open
    logical(8) :: is_named
    integer :: number, length
    integer(8) :: bytes
    s = '?'
    inquire (unit, exist=exists, opened=is_open, named=is_named, number=number, recl=length, size=bytes)
    print *, exists, is_open, is_named, number == unit, length, bytes
    inquire (unit=unit, access=s(1), form=s(2), blank=s(3), position=s(4), action=s(5), delim=s(6), pad=s(7), &
             name=s(8), sequential=s(9), direct=s(10), formatted=s(11), unformatted=s(12), read=s(13), write=s(14), &
             readwrite=s(15), decimal=s(16), encoding=s(17), round=s(18), sign=s(19), stream=s(20))
    print '(5a13)', s
  end subroutine

  subroutine text_file()
    integer :: u, n, i, k(6), status
    integer(2) :: got
    real :: x, y
    complex(8) :: z
    logical :: flag
    character(5) :: word
    character(60) :: message
    open (newunit=u, file='text'//'.txt', status='replace', action='readwrite', form='formatted', recl=200, &
          blank='zero', position='rewind', delim='apostrophe', pad='yes', decimal='point', encoding='default', &
          round='up', sign='plus')
    write (u, '(a)') '3 10 20 30', '1.5,,(1,2) T word', 'abc', '7 8 oops', '1 2'
    flush (u)
    call describe(u)
    rewind u
    k = 0
    read (u, *) n, (k(i), i = 1, n)
    y = -1
    read (u, *) x, y, z, flag, word
    print *, n, k, x, y, z, flag, word
    read (u, '(a)', advance='no', size=got, eor=10, pad='yes') word
    print *, 'no end of record'
10  print *, got, word
    read (u, *, iostat=status, iomsg=message) k([3, 1]), n
    print *, status, k(1), k(3), trim(message)
    backspace (unit=u)
    read (u, *, err=20) k
    print *, 'no error'
20  rewind (u)
    read (u, '(///)')
    read (u, *, end=30) (k(i), i = 1, 6)
    print *, 'no end of file'
30  print *, i, k(:2)
    close (u, status='delete')
    inquire (file='text.txt', exist=flag)
    print *, flag
    open (11, file='text.txt', status='old', iostat=status, iomsg=message)
    print *, status, trim(message)
  end subroutine

  subroutine binary_files()
    type(pair) :: p(2), q(2)
    integer :: next, status
    integer(8) :: position, unit
    real(8) :: a(4)
    character(60) :: message
    p = [pair(1, [2, 3]), pair(4, [5, 6])]
    unit = 12
    open (unit, file='binary', form='unformatted', convert='big_endian')
    write (unit) p, p%x(2)
    endfile unit
    rewind unit
    a = 0
    read (unit) q(2), q(1), a(4:1:-2)
    print *, q, a
    call describe(12)
    close (unit, status='delete')
    open (13, file='direct', access='direct', recl=16)
    write (13, rec=3) a(3:4)
    read (13, rec=3) a(1:2)
    inquire (13, nextrec=next)
    print *, next, a
    close (13, status='delete')
    open (14, status='scratch', access='stream')
    write (14, pos=9) 1, 2
    read (14, pos=13) next
    inquire (14, pos=position)
    print *, next, position
    close (14)
    unit = 2_8**32 + 6
    write (unit, *, iostat=status, iomsg=message) 'lost'
    print *, status, trim(message)
  end subroutine

  subroutine strings()
    character(9) :: lines(2)
    integer :: i, j, status
    real :: x
    lines = [character(9) :: '1 2', '3,5']
    read (lines, '(i1)') i, j
    read (lines(2), '(f3.0)', decimal='comma', round='nearest') x
    print *, i, j, x
    read (lines(1), '(i3)', blank='zero') i
    read (lines(1)(3:), *, iostat=status) j, x
    print *, i, j, status
  end subroutine
end module

program main
  use files
  call text_file()
  call binary_files()
  call strings()
end program
