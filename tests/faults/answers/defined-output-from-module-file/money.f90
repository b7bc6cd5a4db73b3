module money
  type :: price
    integer :: euros
  end type
  interface write(formatted)
    module procedure write_price
  end interface
contains
  subroutine write_price(p, unit, descriptor, widths, status, message)
    class(price), intent(in) :: p
    integer, intent(in) :: unit, widths(:)
    character(*), intent(in) :: descriptor
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    write (unit, '(a, i3)', iostat=status) 'EUR', p%euros
  end subroutine
end module
