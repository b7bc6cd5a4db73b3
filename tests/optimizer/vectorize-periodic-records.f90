! A subscript that wraps around becomes masked loads, one of which starts before the array.
!@ data complex(8) :: z(n)
!@ data real(8) :: a(n)
!@ run call work(z, a, n)
module kernel
contains
  subroutine work(z, a, n)
    complex(8) :: z(n)
    real(8) :: a(n)
    do i = 1, n
      if (a(i) > -0.5d0) then
        left = i - 1
        if (i == 1) left = n
        a(i) = aimag(z(left))/(2 + a(i))
      end if
    end do
  end subroutine
end module
