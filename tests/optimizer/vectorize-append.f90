! The values that pass a test are packed, and nothing is stored past the last of them.
!@ avx512 loops has compress
!@ data real(8) :: x(n), y(n)
!@ data integer :: k
!@ run call work(x, y, k, n)
module kernel
contains
  subroutine work(x, y, k, n)
    real(8) :: x(n), y(n)
    k = 0
    do i = 1, n
      if (x(i) > 0) then
        k = k + 1
        y(k) = x(i)
      end if
    end do
  end subroutine
end module
