! An automatic array is one and the same in statements whose loops take their bounds from different arrays.
!@ fires fuse
!@ remarks lacks not fused
!@ data real(8) :: a(n, m), b(n, m), c(n, m)
!@ run call work(a, b, c)
module kernel
contains
  subroutine work(a, b, c)
    real(8), dimension(:, :) :: a, b, c
    real(8), dimension(size(a, 1), size(a, 2)) :: w, u
    w = 1/(2 + a*a)
    u = a*w
    b = u + 1
    c = b*w + u
  end subroutine
end module
