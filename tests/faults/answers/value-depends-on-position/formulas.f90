subroutine formulas(a, b, table, columns, dt, out)
  implicit none
  real(8), intent(in) :: a(:), b(:), table(:, :), columns(:, :), dt
  real(8), intent(out) :: out(:, :)
  real(8) :: t, s, work(size(a))
  integer :: i, k
  out(:, 1) = a*b - b*dt + dt*dt
  do i = 1, size(a)
    t = a(i)*b(i)
    out(i, 2) = (t + dt)/(t - a(i))
    if (a(i) > 0.5d0) t = -a(i)*dt - b(i)
    out(i, 3) = t + dt*dt
  end do
  work = a*dt
  out(:, 4) = work + b
  do i = 1, size(a)
    s = 0
    do k = 1, size(table, 2)
      s = s + table(i, k)*a(i)
    end do
    out(i, 5) = s
  end do
  out(:, 6) = matmul(table, [(dt*k, k = 1, size(table, 2))])
  do i = 1, size(a)
    out(i, 7) = dot_product(columns(:, i), columns(:, i) + dt)
  end do
  out(:, 8:9) = matmul(table, reshape([(dt*k, k = 1, 2*size(table, 2))], [size(table, 2), 2]))
end subroutine
