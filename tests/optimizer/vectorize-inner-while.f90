! An inner DO WHILE runs until its last lane ends.
!@ fires vectorize
!@ loops has while .*reduce\.or|reduce\.or
!@ data real(8) :: a(n)
!@ data integer :: trips(n)
!@ run call work(a, trips, n)
module kernel
contains
  subroutine work(a, trips, n)
    real(8) :: a(n), x
    integer :: trips(n)
    do i = 1, n
      x = abs(a(i)) + 1
      k = 0
      do while (abs(x*x - abs(a(i))) > 1d-3)
        x = (x + abs(a(i))/x)/2
        k = k + 1
        if (k == 6) exit
      end do
      a(i) = x
      trips(i) = k
    end do
  end subroutine
end module
