C     Assigned labels stay with the host, as do the labels of formats.
C     flags: -w
C     nests: 0 of 3
      PROGRAM MAIN
      REAL A(100), B(100)
      NAMELIST /HOST/ A
      ASSIGN 40 TO K
      ASSIGN 15 TO NEXT
      WRITE (*, K) 1.0
      DO 10 I = 1, 100
   10 A(I) = I
      GO TO NEXT, (15, 25)
   15 DO 20 I = 1, 100
   20 B(I) = A(I)*2
      ASSIGN 30 TO K
      ASSIGN 25 TO NEXT
      GO TO NEXT, (15, 25)
   25 DO 26 I = 1, 100
   26 B(I) = B(I) + 1
      WRITE (*, K) B(7)
   30 FORMAT ('B', F8.2)
   40 FORMAT ('A', F8.2)
      END
