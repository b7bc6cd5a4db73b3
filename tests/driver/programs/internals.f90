! Nests that call internal and PRIVATE procedures. One that calls a procedure argument stays with the host.
! nests: 5 of 8
module callers
  implicit none
  private
  public :: run, square, offset
  real :: offset = 100
contains
  subroutine complain(i)
    integer, intent(in) :: i
    print *, 'at', i
  end subroutine

  real function checked(x)
    real, intent(in) :: x
    if (x == 7) call complain(7)
    checked = 2*x
  end function

  integer function ticket()
    integer, save :: last = 0
    last = last + 1
    ticket = last
  end function

  real function square(x)
    real, intent(in) :: x
    square = x*x
  end function

  subroutine run(u, n, f)
    integer, intent(in) :: n
    real, intent(inout) :: u(0:n)
    procedure(square) :: f
    real :: w(n), offset, total, spare
    real, allocatable :: history(:)
    integer :: i
    print *, ticket()
    do i = 1, n
      w(i) = checked(real(i)) + ticket()
    end do
    print *, ticket()
    do i = 1, n
      u(i) = f(w(i))
    end do
    offset = 3
    total = 0
    spare = 0
    history = [0.0]
    print *, u
    do i = 1, n
      u(i) = flux()
      call record(u(i))
    end do
    print *, total, history
    call sibling
    call hides
    block
      real :: spare
      spare = -1
      print *, spare
      do i = 1, n
        call add(u(i))
      end do
    end block
    print *, spare, u
  contains
    real function flux()
      flux = blend(i, u(i - 1)) + offset
    end function

    pure real function blend(k, x)
      integer, intent(in) :: k
      real, intent(in) :: x
      real :: part(k)
      part = w(:k)
      blend = x/4 + sum(part)
    end function

    subroutine record(x)
      real, intent(in) :: x
      if (x < 0) return
      total = total + x
      history = [history, total]
    end subroutine

    subroutine add(x)
      real, intent(in) :: x
      spare = spare + x
    end subroutine

    subroutine sibling
      integer :: k
      print *, 'sibling'
      do k = 1, n
        u(k) = blend(k, u(k))
      end do
    end subroutine

    subroutine hides
      use iso_fortran_env, only: w => output_unit
      integer :: k
      print *, 'hides'
      do k = 1, n
        u(k) = blend(k, u(k))
      end do
    end subroutine
  end subroutine
end module

program main
  use callers
  implicit none
  real :: u(0:20), c
  integer :: i
  u = 1
  c = 3
  call run(u, 20, square)
  do i = 0, 20
    u(i) = scaled(u(i))
  end do
  print *, u
  do i = 0, 20
    u(i) = triangle(i)
  end do
  print *, u
contains
  real function scaled(x)
    real, intent(in) :: x
    scaled = c*x + offset
  end function

  recursive real function triangle(k) result(t)
    integer, intent(in) :: k
    t = c
    if (k > 0) t = k + triangle(k - 1)
  end function
end program
