! Scratch space that all iterations share stays out of an access group.
!@ flags -O3 --disable=vectorize
!@ declines parallel may share `scaled`
!@ data real(8) :: a(n), b(4, n)
!@ data integer :: pick(n) | 1, 4
!@ run call work(a, b, pick, n)
module kernel
contains
  subroutine work(a, b, pick, n)
    real(8) :: a(n), b(4, n)
    integer :: pick(n)
    do concurrent (i = 1:n)
      block
        real(8) :: scaled(4)
        scaled = a(i)*b(:, i)
        scaled(pick(i)) = 0
        a(i) = sum(scaled)
      end block
    end do
  end subroutine
end module
