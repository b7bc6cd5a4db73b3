  ! Position-sensitive checksum of integer-valued data.
  integer function digest(values)
    real(8), intent(in) :: values(:)
    integer(8) :: hash
    integer :: at
    hash = 0
    do at = 1, size(values)
      hash = modulo(hash*131 + nint(values(at), 8), 999999937_8)
    end do
    digest = int(hash)
  end function

  ! Reproducible whole numbers from -9 to 9.
  function noise(length, seed)
    integer, intent(in) :: length, seed
    real(8) :: noise(length)
    integer :: at, state
    state = seed
    do at = 1, length
      state = mod(state*75 + 74, 65537)
      noise(at) = mod(state, 19) - 9
    end do
  end function
