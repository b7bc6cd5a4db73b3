program main
  implicit none
  complex :: x(70), y(70), alone(2)
  integer :: n, different
  different = 0
  do n = 1, size(x)
    x = cmplx(1./n, 3./7)
    y = cmplx(n/11., -5./3)
    alone = [x(1), y(1)]
    call rotate(1, 0.3, (0.7, 0.1), alone(1), alone(2))
    call rotate(n, 0.3, (0.7, 0.1), x, y)
    different = different + count(x(:n) /= alone(1) .or. y(:n) /= alone(2))
  end do
  print '(i0)', different
end program
