! A variable that an iteration assigns twice, and reads in between, is still computed ahead of a histogram.
!@ fires fission
!@ data real(8) :: x(n), total(0:15)
!@ run call work(x, total, n)
!@ sizes 0 5 131 300
module kernel
contains
  subroutine work(x, total, n)
    integer :: n, i, bin
    real(8) :: x(n), total(0:15), d
    do i = 1, n
      d = 3*x(i)/1.7d0
      total(15) = total(15)/2 + d
      d = d - anint(d)
      d = sqrt(abs(d))/0.3d0
      bin = nint(d)
      total(bin) = total(bin) + d
    end do
  end subroutine
end module
