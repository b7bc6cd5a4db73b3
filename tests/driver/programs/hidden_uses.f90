! The host's code uses variables in ways that no typed statement shows. NAMELIST keeps each procedure with the host.
! nests: 5 of 8
module hidden
  integer :: unused
  type link
    integer :: weight
    procedure(say_first), pointer, nopass :: say => null()
  end type
contains
  subroutine say_first()
    print *, 'first'
  end subroutine

  subroutine say_last()
    print *, 'last'
  end subroutine

  subroutine implicit_variables(a, n)
    implicit logical (q)
    dimension a(n)
    namelist /host/ unused
    s = 0
    do i = 1, n
      s = s + a(i)
      q = s > 10
    end do
    print *, 'summed'
    do i = 1, n
      if (q) a(i) = a(i) / s
    end do
    call show
  contains
    subroutine show
      print *, a(n), q
    end subroutine
  end subroutine

  subroutine bounds_of_wide_strings(a, n)
    real :: a(n)
    integer :: i, k, l
    namelist /host/ unused
    k = 0
    l = 0
    print *, 'counting'
    do i = 1, n
      if (a(i) > 0) k = k + 1
      l = l + 2
    end do
    block
      character(kind=4, len=k) :: text
      print *, len(text)
    end block
    k = 0
    call report
  contains
    subroutine report
      character(kind=4) :: letters(l)
      print *, size(letters)
    end subroutine
  end subroutine

  subroutine statement_function_of_the_host(n)
    integer :: i, k, j
    character(kind=4) :: letter
    namelist /host/ unused
    letter(j) = char(j + k, 4)
    k = 0
    print *, 'counting'
    do i = 1, n
      k = k + 1
    end do
    print *, ichar(letter(1))
  end subroutine

  subroutine counter_of_a_read(a)
    real :: a(40)
    integer :: items(40), i, j
    character(kind=4, len=60) :: line
    namelist /host/ unused
    line = repeat(4_' 1', 30)
    read (line, *) (items(i), items(40), i = 1, 12)
    do j = 1, i
      a(j) = 7
    end do
    print *, count(a == 7)
  end subroutine

  subroutine call_through_a_component(links)
    type(link), target :: links(20)
    type(link), pointer :: p
    integer :: i
    namelist /host/ unused
    p => links(1)
    call p%say()
    do i = 1, 20
      p => links(i)
      p%weight = i
    end do
    call p%say()
  end subroutine

  subroutine hidden_by_a_block(a)
    real :: a(40), scale, x, scaled
    namelist /host/ unused
    scaled(x) = scale * x
    scale = 2
    block
      integer :: scale(3), i
      scale = 5
      print *, scale
      do i = 1, 40
        a(i) = scaled(a(i))
      end do
    end block
    print *, a(40)
  end subroutine

  subroutine names_of_inquiries(a, n, lbound)
    integer :: n, lbound, i
    real :: a(n)
    namelist /host/ unused
    do i = lbound, n
      a(i) = i
    end do
    print *, a(n)
  end subroutine
end module

program main
  use hidden
  real :: a(40)
  type(link), target :: links(20)
  a = 2
  links(1)%say => say_first
  links(20)%say => say_last
  call implicit_variables(a, 40)
  call bounds_of_wide_strings(a, 40)
  call statement_function_of_the_host(40)
  call counter_of_a_read(a)
  call call_through_a_component(links)
  call hidden_by_a_block(a)
  call names_of_inquiries(a, 40, 3)
end program
