C     A small ozone mechanism. Each reaction has two reactants and two
C     products; species NS+1 stands for none, and is always 1.
      BLOCK DATA MECHAN
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (NS = 9, NR = 11)
      COMMON /MECH/ PRE(NR), ACT(NR), IN(2,NR), IOUT(2,NR)
      DATA IN /2,10, 1,3, 3,10, 4,6, 5,1, 7,1, 4,2, 5,5, 8,10, 7,5, 4,3/
      DATA IOUT /1,3, 2,10, 4,4, 7,10, 4,2, 5,2, 9,10, 8,10, 4,4, 8,10,
     &           5,10/
      DATA PRE /0.5D0, 40D0, 2D-4, 90D0, 6D3, 5D3, 8D3, 3D3, 4D-4, 4D3,
     &          2D0/
      DATA ACT /0D0, 1400D0, 0D0, 500D0, -250D0, -300D0, -600D0, -400D0,
     &          0D0, -700D0, 940D0/
      END

      SUBROUTINE RATES(TEMP, SUN)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (NS = 9, NR = 11)
      COMMON /MECH/ PRE(NR), ACT(NR), IN(2,NR), IOUT(2,NR)
      COMMON /WORK/ RK(NR), F(NS+1), AJAC(NS+1,NS+1)
      DO 10 J = 1, NR
         RK(J) = PRE(J)*EXP(-ACT(J)*(1D0/TEMP - 1D0/298D0))
         IF (IN(2,J) .GT. NS) RK(J) = RK(J)*SUN
   10 CONTINUE
      END

C     H times the tendencies, and one minus H times their Jacobian.
      SUBROUTINE LINEAR(Y, H)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (NS = 9, NR = 11)
      COMMON /MECH/ PRE(NR), ACT(NR), IN(2,NR), IOUT(2,NR)
      COMMON /WORK/ RK(NR), F(NS+1), AJAC(NS+1,NS+1)
      DIMENSION Y(NS+1)
      DO 20 J = 1, NS + 1
         F(J) = 0D0
         DO 10 I = 1, NS + 1
   10    AJAC(I,J) = 0D0
         AJAC(J,J) = 1D0
   20 CONTINUE
      DO 40 J = 1, NR
         R = H*RK(J)*Y(IN(1,J))*Y(IN(2,J))
         DO 40 M = 1, 2
            F(IN(M,J)) = F(IN(M,J)) - R
            F(IOUT(M,J)) = F(IOUT(M,J)) + R
            D = H*RK(J)*Y(IN(3-M,J))
            DO 30 L = 1, 2
               AJAC(IN(L,J),IN(M,J)) = AJAC(IN(L,J),IN(M,J)) + D
               AJAC(IOUT(L,J),IN(M,J)) = AJAC(IOUT(L,J),IN(M,J)) - D
   30       CONTINUE
   40 CONTINUE
      END

C     Linearly implicit steps, shorter where the box changes quickly.
      SUBROUTINE BOX(C, TEMP, SUN, SPAN, NSTEP)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (NS = 9, NR = 11)
      COMMON /WORK/ RK(NR), F(NS+1), AJAC(NS+1,NS+1)
      DIMENSION C(NS), Y(NS+1), IPIV(NS)
      CALL RATES(TEMP, SUN)
      DO 10 I = 1, NS
   10 Y(I) = C(I)
      Y(NS+1) = 1D0
      T = 0D0
      H = SPAN/16
   20 H = MIN(H, SPAN - T)
      CALL LINEAR(Y, H)
      CALL FACTOR(AJAC, NS + 1, NS, IPIV, INFO)
      IF (INFO .NE. 0) STOP 'singular Jacobian'
      CALL SOLVE(AJAC, NS + 1, NS, IPIV, F)
      CHANGE = 0D0
      DO 30 I = 1, NS
         CHANGE = MAX(CHANGE, ABS(F(I))/(Y(I) + 1D-3))
         Y(I) = MAX(Y(I) + F(I), 0D0)
   30 CONTINUE
      T = T + H
      H = H*(0.8D0 + 1D0/(1D0 + 20D0*CHANGE))
      NSTEP = NSTEP + 1
      IF (T .LT. SPAN*(1D0 - 1D-9)) GO TO 20
      DO 40 I = 1, NS
   40 C(I) = Y(I)
      END
