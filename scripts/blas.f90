! The driver of `scripts/blas speed`. Its argument is the order of the matrices. For each routine it prints the name,
! the order, the best CPU time in microseconds, a checksum of the result, and the scale of that checksum.
program time_blas
  implicit none
  ! A routine's name, then its option letters.
  character(*), parameter :: variants(*) = [character(9) :: &
    'dgemm_NN', 'dgemm_NT', 'dgemm_TN', 'dgemm_TT', 'dgemv_N', 'dgemv_T', 'dsyrk_UN', 'dsyrk_LT', &
    'dtrsm_LUN', 'dtrsm_LLN', 'dtrsm_LLT', 'dtrsm_RUN', 'dtrsm_RLT', 'zgemm_NN', 'zgemm_CN', 'zgemm_NC']
  real(8), parameter :: alpha = 1.5d0, beta = 0.5d0, seconds_each = 0.05d0
  complex(8), parameter :: complex_alpha = (1.5d0, 1d0), complex_beta = (0.5d0, 0.1d0)
  real(8), allocatable, dimension(:,:) :: a, b, c, initial, weights
  complex(8), allocatable, dimension(:,:) :: za, zb, zc
  character(16) :: argument
  integer :: n, v

  call get_command_argument(1, argument)
  read (argument, *) n
  call fill_operands()
  do v = 1, size(variants)
    call measure(variants(v))
  end do

contains

  subroutine fill_operands()
    integer :: i
    call random_init(repeatable=.true., image_distinct=.false.)
    allocate(a(n,n), b(n,n), initial(n,n), weights(n,n))
    call random_number(a)
    call random_number(b)
    call random_number(initial)
    call random_number(weights)
    ! A heavy diagonal keeps the triangular solves well conditioned.
    do i = 1, n
      a(i,i) = n
    end do
    za = cmplx(a, weights, 8)
    zb = cmplx(b, initial, 8)
    c = initial
    zc = initial
  end subroutine

  subroutine measure(variant)
    character(*), intent(in) :: variant
    real(8) :: best, started, now
    call cpu_time(started)
    best = time_once(variant)
    do
      best = min(best, time_once(variant))
      call cpu_time(now)
      if (now - started > seconds_each) exit
    end do
    if (variant(1:1) == 'z') c = real(zc) + 2*aimag(zc)
    print '(a, i6, f16.3, 2es25.16)', variant, n, 1d6*best, sum(weights*c), sum(weights*abs(c))
  end subroutine

  ! Every sample starts from the same operands, so the result does not depend on how many are taken.
  real(8) function time_once(variant)
    character(*), intent(in) :: variant
    real(8) :: started, ended
    integer :: calls, i
    if (variant(1:1) == 'z') then
      zc = initial
    else
      c = initial
    end if
    ! The clock counts microseconds, so short calls are timed in batches.
    calls = merge(20, 1, n <= 100)
    if (variant(1:5) == 'dgemv') calls = 100*calls
    call cpu_time(started)
    do i = 1, calls
      call run(variant(1:5), variant(7:7), variant(8:8), variant(9:9))
    end do
    call cpu_time(ended)
    time_once = (ended - started)/calls
  end function

  subroutine run(routine, first, second, third)
    character(*), intent(in) :: routine, first, second, third
    external :: dgemm, dgemv, dsyrk, dtrsm, zgemm
    select case (routine)
    case ('dgemm')
      call dgemm(first, second, n, n, n, alpha, a, n, b, n, beta, c, n)
    case ('dgemv')
      call dgemv(first, n, n, alpha, a, n, b, 1, beta, c, 1)
    case ('dsyrk')
      call dsyrk(first, second, n, n, alpha, a, n, beta, c, n)
    case ('dtrsm')
      call dtrsm(first, second, third, 'N', n, n, alpha, a, n, c, n)
    case ('zgemm')
      call zgemm(first, second, n, n, n, complex_alpha, za, n, zb, n, complex_beta, zc, n)
    end select
  end subroutine
end program time_blas
