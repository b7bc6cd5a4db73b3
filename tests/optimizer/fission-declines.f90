! Every value depends on what the iteration before has stored.
!@ declines fission costly values depend on earlier iterations
!@ data real(8) :: x(0:n)
!@ run call work(x, n)
module kernel
contains
  subroutine work(x, n)
    real(8) :: x(0:n)
    do i = 1, n
      x(i) = sqrt(abs(x(i - 1)))/(2 + x(i))
    end do
  end subroutine
end module
