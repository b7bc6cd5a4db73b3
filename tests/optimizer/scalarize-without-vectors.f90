! With vectors off, a short local vector still becomes scalars, and its unused element goes.
!@ flags -O3 -fno-vectorize
!@ fires scalarize
!@ declines vectorize turned off
!@ loops lacks x\(3,
!@ llvm lacks alloca
!@ data real(8) :: x(3, n), r(n)
!@ run call work(x, r, n)
module kernel
contains
  subroutine work(x, r, n)
    real(8) :: x(3, n), r(n), d(3)
    do i = 1, n
      d = 2*x(:, i)
      r(i) = d(1)*d(2)
    end do
  end subroutine
end module
