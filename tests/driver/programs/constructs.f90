! Constructs that declare variables of their own, inside nests and around them.
! nests: 5 of 5
program constructs
  implicit none
  integer :: a(30, 20), i, j, n
  class(*), allocatable :: anything
  complex :: z(20)

  n = 30
  do j = 1, 20
    block
      integer :: column(n), i
      column = [(i * j, i = 1, n)]
      associate (here => a(:, j), twice => 2 * j)
        here = column + twice
      end associate
    end block
  end do
  print *, sum(a)

  do concurrent (j = 1:20, a(1, j) > 9)
    z(j) = cmplx(j, -j)**2
  end do
  forall (i = 2:n) a(i, 1) = a(i - 1, 1) + i
  print *, z(20), a(n, 1)

  block
    integer :: n
    n = 4
    print *, n
    do j = 1, 20
      select case (mod(j, n))
      case (0)
        a(1, j) = n
      case default
        a(1, j) = -n
      end select
    end do
  end block
  print *, sum(a(1, :)), n

  allocate (anything, source=1)
  select type (anything)
  type is (integer)
    do j = 1, 20
      a(2, j) = j
    end do
    print *, anything
  end select
  i = 1
  do while (a(2, i) < 17)
    i = i + 1
  end do
  print *, i, maxloc(a(2, :) * 2, dim=1)
end program
