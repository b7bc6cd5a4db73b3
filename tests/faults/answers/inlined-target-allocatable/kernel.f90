module m
contains
  subroutine shift(v)
    real, allocatable, target :: v(:)
    real, pointer :: p(:)
    p => v
    do i = 2, size(v)
      p(i) = v(i - 1) + 1
    end do
    p = p + v(size(v):1:-1)
  end subroutine
  real function total(n)
    real, allocatable :: v(:)
    allocate (v(n), source=0.)
    call shift(v)
    total = sum(v)
  end function
end module
