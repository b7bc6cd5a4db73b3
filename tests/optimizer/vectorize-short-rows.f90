! Every trip count up to a few vectors gets its remainder right.
!@ sizes 0,2 1,2 2,2 3,2 4,2 5,2 7,2 8,2 9,2 15,2 16,2 17,2 31,2 32,2 33,2 63,2 65,2 129,2
!@ avx2 llvm has <8 x float>
!@ sve llvm has vscale x 4 x float
!@ data real :: a(n, m), b(n, m)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real :: a(n, m), b(n, m)
    do j = 1, m
      do i = 1, n
        if (b(i, j) > 0) a(i, j) = a(i, j) + b(i, j)
      end do
    end do
  end subroutine
end module
