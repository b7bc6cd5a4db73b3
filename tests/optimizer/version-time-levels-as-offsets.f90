! Two numbers that are tested as slices also shift a row, where they settle nothing.
!@ remarks has different slices of one array
!@ data real(8) :: u(0:n + 1, 2), v(n + 2)
!@ run call work(u, v, 1, 2, n)
module kernel
contains
  subroutine work(u, v, now, new, n)
    real(8) :: u(0:n + 1, 2), v(n + 2)
    do i = 1, n
      u(i, new) = u(i - 1, now)
      v(i + new) = v(i + now)/2
    end do
  end subroutine
end module
