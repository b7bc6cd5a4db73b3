! Each statement of a FORALL reads everything before it stores anything, with masks and bounds fixed on entry.
! gfortran 12 gets the defined assignment wrong.
module kernel
  implicit none
  type :: cell
    integer :: v
  end type
  interface assignment(=)
    module procedure add_to
  end interface
contains
  elemental subroutine add_to(to, from)
    type(cell), intent(inout) :: to
    type(cell), intent(in) :: from
    to%v = 10*to%v + from%v
  end subroutine

  subroutine defined(c)
    type(cell), intent(inout) :: c(:)
    integer :: i
    forall (i=2:size(c)) c(i) = c(i - 1)
    c(2:) = c(:size(c) - 1)
  end subroutine

  subroutine transposed(a)
    integer, intent(inout) :: a(:, :)
    integer :: i, j
    forall (i=1:size(a, 1), j=1:size(a, 2), i /= j) a(i, j) = a(j, i) + 1
  end subroutine

  subroutine triangular(a)
    integer, intent(inout) :: a(:, :)
    integer :: i, j
    forall (j=2:size(a, 2), a(1, j) > 4)
      a(1, j) = 0
      forall (i=1:j) a(i, j) = a(i, j) + a(i, j - 1)
      a(j:, j) = a(j:, j - 1)*2
    end forall
  end subroutine

  subroutine masked_rows(a)
    integer, intent(inout) :: a(:, :)
    integer :: j
    forall (j=2:size(a, 2))
      where (mod(a(:, j - 1), 2) == 0)
        a(:, j) = a(:, j - 1) + 1
      elsewhere (a(:, j) > 10)
        a(:, j) = -a(size(a, 1):1:-1, j)
      elsewhere
        a(:, j) = 7
      end where
    end forall
  end subroutine

  subroutine own_subscripts(p, q)
    integer, intent(inout) :: p(:), q(:)
    integer :: i
    forall (i=1:size(p)) p(p(i)) = i
    q(q) = 10*q(size(q):1:-1)
  end subroutine

  subroutine where_then_sum(a, b)
    integer, intent(inout) :: a(:), b(:)
    where (a > 2)
      a = a(size(a):1:-1)
      b = sum(a)
    elsewhere (cshift(a, 1) > 3)
      b = a(1)
    end where
  end subroutine
end module
