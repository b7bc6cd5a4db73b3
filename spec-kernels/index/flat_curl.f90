! A curl on arrays that are flattened by hand.
!@ family index
!@ sizes 18 110
!@ real(4) :: ex(n**3), ey(n**3), hz(n**3), m(n**3)
!@ call flat_curl(n, n, n, ex, ey, hz, m)
module flat_curl_m
  implicit none
contains
  subroutine flat_curl(nx, ny, nz, ex, ey, hz, m)
    integer, intent(in) :: nx, ny, nz
    real, intent(in) :: ex(*), ey(*), m(*)
    real, intent(inout) :: hz(*)
    integer :: i, j, k, p
    do k = 1, nz
      do j = 1, ny - 1
        do i = 1, nx - 1
          p = i + nx*(j - 1 + ny*(k - 1))
          hz(p) = 0.9*hz(p) - m(p)*(ey(p+1) - ey(p) - ex(p+nx) + ex(p))
        end do
      end do
    end do
  end subroutine
end module flat_curl_m
