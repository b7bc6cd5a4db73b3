! Every construct and clause. Each check holds for any number of threads, which the caller gives.
module constructs
  use omp_lib
  implicit none
  integer :: tally
  integer, allocatable :: table(:, :)
  interface
    ! The host compiles these, so they show that both compilers use one team and the same locks.
    subroutine host_share(a)
      integer, intent(inout) :: a(:)
    end subroutine
    subroutine host_count(locked, named, atomic)
      integer, intent(inout) :: locked, named, atomic
    end subroutine
    subroutine expect(holds, what)
      logical, intent(in) :: holds
      character(*), intent(in) :: what
    end subroutine
  end interface
contains
  subroutine teams(threads)
    integer, intent(in) :: threads
    integer :: seen(0:7), me, size_of_team, inner
    seen = 0
    !$omp parallel private(me)
    me = omp_get_thread_num()
    seen(me) = me + 1
    !$omp master
    size_of_team = omp_get_num_threads()
    !$omp end master
    !$omp end parallel
    call expect(size_of_team == threads .and. sum(seen) == threads*(threads + 1)/2, 'parallel')
    !$omp parallel num_threads(3) if (threads > 1)
    !$omp single
    size_of_team = omp_get_num_threads()
    !$omp end single
    !$omp end parallel
    call expect(size_of_team == merge(3, 1, threads > 1), 'num_threads and if')
    inner = 0
    !$omp parallel reduction(+:inner)
    !$omp parallel reduction(+:inner) num_threads(1)
    inner = inner + omp_get_level()
    !$omp end parallel
    !$omp end parallel
    call expect(inner == 2*threads, 'nested regions')
    me = 0
    !$ me = 1
    call expect(me == 1, 'conditional lines')
  end subroutine

  subroutine schedules(threads, n)
    integer, intent(in) :: threads, n
    integer :: owner(n), visits(n), i
    visits = 0
    !$omp parallel default(none) shared(owner, visits, n)
    !$omp do schedule(static, 3)
    do i = 1, n
      owner(i) = omp_get_thread_num()
    end do
    !$omp end do nowait
    !$omp do schedule(dynamic, 2)
    do i = n, 1, -1
      visits(i) = visits(i) + 1
    end do
    !$omp do schedule(guided)
    do i = 1, n, 2
      visits(i) = visits(i) + 10
    end do
    !$omp do schedule(runtime)
    do i = 1, n
      if (mod(i, 2) == 1) cycle
      visits(i) = visits(i) + 10
    end do
    !$omp end parallel
    call expect(all(visits == 11), 'dynamic schedules')
    call expect(all(owner == [(mod((i - 1)/3, threads), i=1, n)]), 'static chunks')
    i = 0
    !$omp parallel do simd default(none) shared(owner, n)
    do i = 1, n
      owner(i) = omp_get_thread_num()
    end do
    call expect(all(owner(2:) >= owner(:n - 1)) .and. owner(n) == min(n, threads) - 1 .and. i == n + 1, 'do simd')
  end subroutine

  subroutine data_clauses(threads, given)
    integer, intent(in) :: threads
    integer, intent(inout) :: given(-2:)
    integer :: i, j, last, start, work(3), total
    integer, allocatable :: heap(:)
    character(3) :: word
    type pair
      integer :: left = 5, right
    end type
    type(pair) :: record
    allocate (heap(4:6), source=7)
    start = 100
    work = -1
    word = 'abc'
    given = 2
    total = 0
    !$omp parallel do private(work, record) firstprivate(start, heap, word, given) lastprivate(last, i, j) collapse(2) &
    !$omp reduction(+:total)
    do j = 1, 3
      do i = 10, 1, -4
        work = [i, j, start]
        record%right = sum(work)
        last = record%left + record%right + heap(6) + given(-2) + index(word, 'c')
        total = total + last
      end do
    end do
    call expect(last == 122 .and. i == -2 .and. j == 4 .and. total == 1125 .and. all(work == -1), 'loop clauses')
    total = 0
    !$omp parallel default(firstprivate) reduction(+:total)
    start = start + 1
    heap = heap + 1
    tally = 3
    total = start + heap(4) + tally
    !$omp end parallel
    call expect(total == 112*threads .and. start == 100 .and. all(heap == 7), 'default(firstprivate)')
    !$omp parallel do firstprivate(start) lastprivate(start) schedule(static, 1) num_threads(2)
    do i = 1, 4
      start = start + i
    end do
    call expect(start == 106, 'firstprivate with lastprivate')
  end subroutine

  subroutine reductions(n)
    integer, intent(in) :: n
    integer :: i, least, bits, either, parity, bins(0:2)
    integer(8) :: product
    real :: most
    complex(8) :: z
    logical :: every, some, even
    least = n; bits = -1; either = 0; parity = 0; bins = 1; product = 3; most = -9; z = 1
    every = .true.; some = .false.; even = .true.
    allocate (table(2, 2), source=1)
    !$omp parallel do reduction(min:least) reduction(max:most) reduction(iand:bits) reduction(ior:either) &
    !$omp reduction(ieor:parity) reduction(+:bins, z, table) reduction(*:product) reduction(.and.:every) &
    !$omp reduction(.or.:some) reduction(.neqv.:even)
    do i = 1, n
      least = min(least, abs(i - 5) + 1)
      most = max(most, -real(i))
      bits = iand(bits, ior(i, 64))
      either = ior(either, i)
      parity = ieor(parity, i)
      bins(mod(i, 3)) = bins(mod(i, 3)) + 1
      table(2, :) = table(2, :) + i
      z = z + cmplx(i, -1, 8)
      product = product*2
      every = every .and. i > 0
      some = some .or. i == 7
      even = even .neqv. .true.
    end do
    call expect(least == 1 .and. most == -1 .and. bits == 64 .and. either == 15 .and. parity == 12, 'integer reductions')
    call expect(all(bins == 5) .and. all([table] == [1, 79, 1, 79]), 'array reductions')
    call expect(z == (79, -12) .and. product == 3*4096 .and. every .and. some .and. even, 'other reductions')
    deallocate (table)
  end subroutine

  subroutine exclusion(threads, n)
    integer, intent(in) :: threads, n
    integer :: locked, named, atomic, i, ticket, mine, tickets(n*threads), passed
    real(8) :: sums(2)
    complex(8) :: z
    locked = 0; named = 0; atomic = 0; ticket = 0; tickets = 0; sums = 0; z = 0; passed = 0
    !$omp parallel private(mine)
    do i = 1, n
      call host_count(locked, named, atomic)
      !$omp critical
      locked = locked + 1
      !$omp end critical
      !$omp critical (name)
      named = named + 1
      !$omp end critical (name)
      !$omp atomic
      atomic = atomic + 1
      !$omp atomic update
      sums(mod(i, 2) + 1) = 0.5d0 + sums(mod(i, 2) + 1)
      !$omp atomic
      z = z + (1, 2)
      !$omp atomic capture
      ticket = ticket + 1
      mine = ticket
      !$omp end atomic
      tickets(mine) = 1
      call bump(passed)
    end do
    !$omp barrier
    !$omp atomic read
    mine = ticket
    !$omp barrier
    !$omp atomic write
    ticket = -mine
    !$omp end parallel
    call expect(all([locked, named, atomic] == 2*n*threads) .and. passed == n*threads, 'critical')
    call expect(all(tickets == 1) .and. ticket == -n*threads .and. all(sums == n*threads/4), 'atomic')
    call expect(z == (1, 2)*n*threads, 'complex atomic')
  end subroutine

  subroutine bump(counter)
    integer, intent(inout) :: counter
    !$omp atomic
    counter = counter + 1
  end subroutine

  ! Orphaned constructs, which the host's regions and serial code call too.
  subroutine smooth(a, b, total)
    integer, intent(inout) :: a(:), b(:), total
    integer :: i
    !$omp do
    do i = 1, size(a)
      b(i) = a(i) + 1
    end do
    !$omp single
    total = b(1) + b(size(b))
    !$omp end single
    !$omp do reduction(+:total)
    do i = 1, size(a)
      a(i) = b(size(a) + 1 - i)
      total = total + a(i)
    end do
  end subroutine

  subroutine orphans(n)
    integer, intent(in) :: n
    integer :: a(n), b(n), total, i
    a = [(i, i=1, n)]
    !$omp parallel
    call host_share(a)
    call smooth(a, b, total)
    call double
    !$omp end parallel
    call expect(all(a == [(2*(n + 3 - i), i=1, n)]) .and. total == n + 5 + n*(n + 5)/2, 'orphans')
  contains
    subroutine double
      integer :: k
      !$omp do
      do k = 1, n
        a(k) = 2*a(k)
      end do
    end subroutine
  end subroutine

  subroutine workshare(n)
    integer, intent(in) :: n
    integer :: a(n, 3), b(n, 3), total, i
    !$omp parallel workshare
    a = 1
    b = a + spread([(i, i=1, n)], 2, 3)
    b = b + b(1, 1)
    a(2:, :) = a(:n - 1, :) + b(2:, :)
    total = sum(a)
    where (b > 5) a = total
    !$omp end parallel workshare
    call expect(total == 3*(n*(n + 9)/2 - 4) .and. all(a(3:, :) == total) .and. all(a(2, :) == 6), 'workshare')
  end subroutine

  subroutine concurrent(threads, n)
    integer, intent(in) :: threads, n
    integer :: a(n, n), w(n), i, j, k, t, found, total
    interface
      pure integer function thread_number() bind(c, name='omp_get_thread_num')
      end function
    end interface
    do concurrent (j=1:n, i=1:n)
      a(i, j) = thread_number()
    end do
    call expect(maxval(a) == merge(threads - 1, 0, n > 100) .and. all(a(:, 1) == 0), 'concurrent on threads')
    total = 1
    found = 0
    do concurrent (j=1:n, j /= 2) local(w) reduce(+:total)
      t = 0
      do k = 1, n
        t = t + 1
        w(k) = t*j
      end do
      a(:, j) = w(n:1:-1)
      if (j == 3) found = t
      total = total + j
    end do
    call expect(found == n .and. total == n*(n + 1)/2 - 1 .and. all(a(1, 3:) == [(n*j, j=3, n)]), 'concurrent locality')
  end subroutine
end module

subroutine check_all(threads)
  use constructs
  integer :: threads, given(4)
  call teams(threads)
  call schedules(threads, 3)
  call schedules(threads, 101)
  call data_clauses(threads, given)
  call reductions(12)
  call exclusion(threads, 400)
  call orphans(37)
  call workshare(41)
  call concurrent(threads, 5)
  call concurrent(threads, 300)
end subroutine
