module winds
contains
  function wind(i) result(name)
    integer, intent(in) :: i
    character(5), parameter :: names(2) = ['north', 'east ']
    character(len_trim(names(i))) :: name
    name = names(i)
  end function
end module
