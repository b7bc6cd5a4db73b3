! Elemental and array-valued functions leave no calls behind.
!@ loops lacks call @__kernel
!@ data real(8) :: a(3, n), b(3, n)
!@ run call work(a, b, n)
module kernel
contains
  subroutine work(a, b, n)
    real(8) :: a(3, n), b(3, n)
    do i = 1, n
      a(:, i) = halved(cross(a(:, i), b(:, i)))
    end do
  end subroutine

  pure function cross(u, v) result(w)
    real(8), intent(in) :: u(3), v(3)
    real(8) :: w(3)
    w = [u(2)*v(3) - u(3)*v(2), u(3)*v(1) - u(1)*v(3), u(1)*v(2) - u(2)*v(1)]
  end function
  
  elemental real(8) function halved(x)
    real(8), intent(in) :: x
    halved = x/2
  end function
end module
