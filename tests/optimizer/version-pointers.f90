! Pointers are vectorized behind a test that they do not overlap.
!@ fires version
!@ data real(8), target :: a(2*n + 1)
!@ declare real(8), pointer :: p(:), q(:)
!@ run p => a(:n); q => a(n + 1:); call work(p, q)
!@ run p => a(2:n + 1); q => a(:n); call work(p, q)
!@ run p => a(:n); q => a(n + 1:2:-1); call work(p, q)
!@ run call work(q, q)
!@ avx2 llvm has store <4 x double>
!@ sve llvm has vscale x 2 x double
module kernel
contains
  subroutine work(p, q)
    real(8), pointer :: p(:), q(:)
    do i = 1, size(p)
      p(i) = p(i)/2 + q(i)
    end do
  end subroutine
end module
