! The last value that met a test survives the loop.
!@ fires vectorize
!@ data real(8) :: a(n), b(n), found
!@ run call work(a, b, found, n)
module kernel
contains
  subroutine work(a, b, found, n)
    real(8) :: a(n), b(n), found
    do i = 1, n
      if (a(i) > 0.5d0) found = b(i)
    end do
  end subroutine
end module
