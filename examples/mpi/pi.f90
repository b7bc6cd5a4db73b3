! OMPI_FC=fhoist mpif90 -O2 pi.f90 -o pi && mpirun -np 2 ./pi
program pi
  use mpi
  implicit none
  integer, parameter :: dp = kind(1d0), strips = 1000000
  integer :: rank, ranks, status, i
  real(dp) :: x, part, total

  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  call mpi_comm_size(mpi_comm_world, ranks, status)

  part = 0
  do i = rank + 1, strips, ranks
    x = (i - 0.5_dp) / strips
    part = part + 4 / (1 + x * x)
  end do

  call mpi_reduce(part, total, 1, mpi_double_precision, mpi_sum, 0, mpi_comm_world, status)
  if (rank == 0) print '(a, f0.8, a, i0, a)', 'pi is ', total / strips, ' on ', ranks, ' ranks'
  call mpi_finalize(status)
end program pi
