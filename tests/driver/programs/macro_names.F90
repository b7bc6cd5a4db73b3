! Macros have the names of variables, and of words in the call, in another letter case.
! nests: 1 of 1
#define levels 3
#define Levels 4
#define a2 a1
#define value optional
PROGRAM MAIN
  REAL :: A(100)
  NAMELIST /HOST/ UNUSED
  LEVELS = 90
  A = 0
  PRINT *, levels
  DO I = 1, LEVELS
    A(I) = I
  END DO
  PRINT *, A(90), A(91)
END PROGRAM
