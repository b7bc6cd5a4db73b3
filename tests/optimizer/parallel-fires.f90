! DO CONCURRENT reaches LLVM as an access group.
!@ flags -O3 --disable=vectorize
!@ fires parallel
!@ mlir has access_groups
!@ data real(8) :: a(n), b(n)
!@ declare integer :: i, to(n)
!@ run to = [(n + 1 - i, i = 1, n)]
!@ run call work(a, b, to, n)
module kernel
contains
  subroutine work(a, b, to, n)
    real(8) :: a(n), b(n)
    integer :: to(n)
    do concurrent (i = 1:n)
      a(to(i)) = a(to(i)) + b(i)
    end do
  end subroutine
end module
