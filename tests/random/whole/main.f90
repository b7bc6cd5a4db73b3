! Runs the program whose number is the argument, and prints a digest of the bits that it leaves.
program main
  real(8) :: noise8(200), d8(300), out8(SLOTS)
  real(4) :: noise4(200), d4(300), out4(SLOTS)
  character(8) :: argument
  noise8 = [(2*sin(1.7d0*i*i), i = 1, 200)]
  d8 = [(2*cos(2.3d0*i*i), i = 1, 300)]
  noise4 = noise8
  d4 = d8
  out8 = 0
  out4 = 0
  call get_command_argument(1, argument)
  read (argument, *) number
  select case (number)
CASES
  end select
  if (.not. all(abs([d8, out8, dble([d4, out4])]) < 1d3)) error stop 'a value has grown'
  print *, digest(transfer([d8, out8], [0])), digest(transfer([d4, out4], [0]))
contains
  integer(8) function digest(words)
    integer :: words(:)
    digest = 0
    do i = 1, size(words)
      digest = modulo(digest*1000003 + words(i), 2_8**40 - 87)
    end do
  end function
end program
