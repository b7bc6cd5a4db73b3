C     An assumed-length function takes its length from the caller, also
C     through a dummy, and a statement function pads or cuts its value.
      CHARACTER*(*) FUNCTION STARS(N)
      STARS = ' '
      DO 10 I = 1, MIN(N, LEN(STARS))
   10 STARS(I:I) = '*'
      END

      SUBROUTINE APPLY(F, N, OUT)
      CHARACTER*(*) F, OUT
      EXTERNAL F
      CHARACTER CUT*3, S*2
      CUT(S) = S // 'XYZ'
      OUT = F(N) // '|' // CUT(OUT)
      END

      SUBROUTINE BOTH(FIRST, SECOND)
      CHARACTER*(*) FIRST, SECOND
      CHARACTER*4 STARS
      EXTERNAL STARS
      CALL APPLY(STARS, 2, FIRST)
      CALL APPLY(STARS, 9, SECOND)
      END
