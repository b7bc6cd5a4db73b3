! The preprocessor's directives in and around a nest keep their effect.
! nests: 2 of 3
! flags: -DLONG
#define TWICE(x) (2 * (x))
#define SOMETIMES(c) if (c) then; print *, 0; do i = 1, 64; a(i) = 0; end do; end if
program preprocessed
  integer :: a(64), i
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
end program
