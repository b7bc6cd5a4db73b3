! SELECT CASE becomes masks.
!@ avx2 llvm has <\d+ x float>
!@ sve llvm has vscale x \d+ x float
!@ data real :: a(n)
!@ data integer :: k(n)
!@ run call work(a, k, n)
module kernel
contains
  subroutine work(a, k, n)
    real :: a(n)
    integer :: k(n)
    do i = 1, n
      select case (k(i))
      case (:-1)
        a(i) = -a(i)
      case (2, 5:7)
        a(i) = a(i)*a(i)
      end select
    end do
  end subroutine
end module
