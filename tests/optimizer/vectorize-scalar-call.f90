! A call that must stay scalar does not keep the rest of the loop scalar.
!@ avx2 fires vectorize
!@ asm has \bexp\b
!@ asm lacks _ZGV
!@ data real(8) :: a(n), b(n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(n), b(n), t
    do i = 1, n
      t = sqrt(a(i)**2 + b(i)**2)/(2 + a(i))
      if (t > 0.3d0) t = exp(-t)/(3 + b(i))
      b(i) = sqrt(t + 1)/(t + 2)
    end do
  end subroutine
end module
