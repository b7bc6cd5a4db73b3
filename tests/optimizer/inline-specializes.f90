! Calls that stay get copies of their callee: one for a constant count, and one for each direction of a short loop.
!@ remarks has copy of `mix`, in which a short loop has a constant length
!@ remarks has copy of `push`, in which a local array has constant subscripts
!@ loops lacks (?s)procedure mix @\S+for0\([^@]*reserve
!@ sizes 0 1 9,2 19,3
!@ data real(8) :: a(n, m, 3), b(n, m, 3)
!@ run call work(a, b, n, m)
module kernel
contains
  subroutine work(a, b, n, m)
    real(8) :: a(n, m, 3), b(n, m, 3)
    integer :: axis
    call mix(a, b, n, m, 3)
    do axis = 1, 3
      call push(b, a, n, m, axis)
    end do
  end subroutine

  subroutine mix(a, b, n, m, kinds)
    real(8) :: a(n, m, kinds), b(n, m, kinds), w(kinds)
    real(8), save :: share = 0.25d0
    do j = 1, m
      do i = 1, n
        w = b(i, j, :)
        w = w + share*w(kinds:1:-1)
        a(i, j, :) = a(i, j, :) + w*w(1) - w*w*w(2) + b(i, j, :)*(w(1) + w(2)*w(kinds))
      end do
    end do
  end subroutine

  subroutine push(a, b, n, m, axis)
    real(8) :: a(n, m, 3), b(n, m, 3), w(3)
    real(8), save :: share = 0.5d0
    integer :: axis
    do k = 1, m
      do j = 1, m
        do i = 1, n
          w = b(i, k, :)
          w(axis) = w(axis)*share
          a(i, j, :) = a(i, j, :) + w*w(1) - w*w*w(2) + b(i, j, :)*(w(1) + w(2)*w(3))
        end do
      end do
    end do
  end subroutine
end module
