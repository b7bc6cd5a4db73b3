! runs: 3
module services
  implicit none
  type particle
    integer :: tag
    real(8) :: x
  end type
contains
  subroutine draw()
    real :: single, field(3, 4)
    type(particle) :: p(3)
    integer :: i
    field = 0
    call random_number(field(::2, 2:))
    call random_number(harvest=p%x)
    do i = 1, 2
      call random_number(single)
      call random_number(p(i)%x)
    end do
    print *, single, field, p%x
  end subroutine

  subroutine clocks()
    integer :: count, rate, most
    integer(8) :: before, after, fine
    real :: seconds, real_rate
    real(8) :: later
    seconds = -1
    call cpu_time(seconds)
    call cpu_time(later)
    call system_clock(count, rate, most)
    call system_clock(before, count_rate=fine)
    call system_clock(count=after)
    call system_clock(count_rate=real_rate)
    print *, seconds >= 0, later + 0.01 >= seconds, later < 100, count >= 0, after >= before, rate, most, fine, real_rate
  end subroutine

  subroutine leave(way)
    integer, intent(in) :: way
    call flush(6)
    call flush()
    if (way == 1) call exit()
    if (way == 2) call exit(way + 5)
    if (way > 3) call abort()
  end subroutine
end module

program main
  use services
  integer, allocatable :: seed(:)
  integer :: n
  character(8) :: word
  call random_seed(size=n)
  seed = [(17 * i + 3, i = 1, n)]
  call random_seed(put=seed)
  call draw()
  call clocks()
  call get_command_argument(1, word)
  read (word, *) n
  call leave(n)
  print *, 'went on'
end program
