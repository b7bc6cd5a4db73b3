! A place that runs through a whole nest leaves the inner loop with consecutive stores.
!@ fires induction
!@ fires vectorize
!@ llvm lacks scatter
!@ data real(8) :: u(0:n, 0:m, 0:l, 2), buffer(2*n*m*l)
!@ run call work(u, buffer, 1, n, 1, m, 1, l, 2)
module kernel
contains
  subroutine work(u, buffer, i1, i2, j1, j2, k1, k2, fields)
    integer :: fields, f, p
    real(8) :: u(0:i2, 0:j2, 0:k2, fields), buffer(*)
    p = 0
    do f = 1, fields
      do k = k1, k2
        do j = j1, j2
          do i = i1, i2
            p = p + 1
            buffer(p) = u(i, j, k, f) - u(i - 1, j, k, f)
          end do
        end do
      end do
    end do
  end subroutine
end module
