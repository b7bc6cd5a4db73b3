! The loops inside read the components' descriptors under different conditions, and still see the same arrays.
!@ loops lacks (?s)procedure sweep.*view \S+'1
!@ fires vectorize
!@ data real(8) :: a(n, m + 1)
!@ run call work(a, n, m + 1)
module kernel
  type field
    real(8), allocatable :: t(:,:)
  end type
contains
  subroutine work(a, n, m)
    real(8) :: a(n, m)
    type(field) :: f
    f%t = a
    call sweep(f, n, m)
    a = f%t
  end subroutine
  recursive subroutine sweep(f, n, m)
    type(field) :: f
    do i = 1, n
      do k = 2, m
        f%t(i, k) = f%t(i, k)/(2 + abs(f%t(i, k - 1)))
      end do
      do k = m - 2, 1, -1
        f%t(i, k) = f%t(i, k)/(2 + abs(f%t(i, k + 1)))
      end do
    end do
  end subroutine
end module
