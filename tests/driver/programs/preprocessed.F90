! The preprocessor's directives in and around a nest keep their effect.
! nests: 3 of 5
! flags: -DLONG
#define TWICE(x) (2 * (x))
#define SOMETIMES(c) if (c) then; print *, 0; do i = 1, 64; a(i) = 0; end do; end if
#define DO_2D(n) do j = 1, n; do i = 1, 64
#define END_2D end do; end do
program preprocessed
  integer :: a(64), i, j
  print *, __LINE__
  a = 0
#ifdef LONG
  do i = 1, 64
#else
  do i = 1, 32
#endif
#define STEP \
  3
    a(i) = TWICE(i) + STEP
  end do
  print *, __LINE__, STEP, a(64)
  a = 0
  do i = 1, 64
#if defined(__GFORTRAN__) && __GNUC__ > 4
    a(i) = __LINE__
#elif __flang_major__ > 4
    a(i) = -__flang_major__
#endif
  end do
  print *, __LINE__, a(64)
  SOMETIMES(a(1) == 0)
  print *, a(64)
  DO_2D(3)
    a(i) = a(i) + j
  END_2D
  print *, a(64)
  DO_2D(2)
    if (i == 64) print *, j
  END_2D
end program
