C     Shared DO labels, and statements that must stay where they are.
C     nests: 4 of 6
      PROGRAM FIXED
      INCLUDE 'declarations.inc'
      DIMENSION A(INCLUDED,3), AVERYLONGNAMEFORANARRAYOFREALS(INCLUDED)
      F(X) = X * SCALE
      SCALE = 2
      DO 10 J = 1, 3                                                    SEQ00010
        WRITE (*, 90) J                                                 SEQ00020
        DO 10 I = 1, INCLUDED                                           SEQ00030
          A(I,J) = F(REAL(I + J))                                       SEQ00040
   10 CONTINUE                                                          SEQ00050
      DO 20 J = 1, 3
        WRITE (*, 90) J
        DO 20 I = 1, INCLUDED
   20     AVERYLONGNAMEFORANARRAYOFREALS(I) =
     &      A(I,J) + J
      DO 30 J = 1, 3
        WRITE (*, 90) J
   30   A(:,J) = A(:,J) * AVERYLONGNAMEFORANARRAYOFREALS
      DO 40 I = 1, INCLUDED
   90   FORMAT (I3)
        A(I,1) = A(I,1) + 1
   40 CONTINUE
      PRINT *, A(40,1)
	DO I = 1, INCLUDED
	  IF (A(I,2) - 900) 50, 50, 60
   50     A(I,2) = 0
   60     CONTINUE
	END DO
      PRINT *, A(1,2)
      D O 7 0 I = 1, INCLUDED
   70 A(I,3) = -A(I,3)
      PRINT *, SUM(A)
      END
