! Neither STOP nor a procedure that only reports an error can see a COMMON block, so its columns still run in lanes.
!@ avx2 remarks lacks an error exit reads
!@ avx2 fires vectorize
!@ data real(8) :: a(n, m)
!@ run call work(a, n, m)
module kernel
contains
  subroutine work(a, n, m)
    real(8) :: a(n, m), last(100), t
    common /ends/ last
    do i = 1, min(n, 100)
      t = 1
      do j = 1, m
        t = 0.5d0*t + a(i, j)/(3 + t*t)
        a(i, j) = t
      end do
      if (t > 1d6) stop 3
      if (t < -1d6) call give_up()
      last(i) = t
    end do
  end subroutine

  subroutine give_up()
    integer, save :: unused
    stop 4
  end subroutine
end module
