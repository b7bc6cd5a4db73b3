C     A day of smog over a line of boxes, with wind from the city.
      PROGRAM SMOG
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (NS = 9, NBOX = 1500)
      COMMON /AIR/ C(NS,NBOX), TEMP(NBOX)
      DO 20 I = 1, NBOX
         TEMP(I) = 293D0 + 8D0*SIN(0.013D0*I)
         DO 10 K = 1, NS
   10    C(K,I) = 0D0
         C(3,I) = 0.03D0
   20 CONTINUE
      NSTEP = 0
      DO 60 IT = 1, 96
         SUN = 0.02D0 + SIN(3.14159D0*IT/96)**2
         DO 30 I = NBOX, 2, -1
            DO 30 K = 1, NS
   30    C(K,I) = C(K,I) + 0.4D0*(C(K,I-1) - C(K,I))
         DO 40 I = 1, NBOX
            SOURCE = 1D-3*(1D0 + COS(0.05D0*I))
            C(1,I) = C(1,I) + SOURCE
            C(6,I) = C(6,I) + 6D0*SOURCE
   40    CONTINUE
         DO 50 I = 1, NBOX
            CALL BOX(C(1,I), TEMP(I), SUN, 15D0, NSTEP)
   50    CONTINUE
   60 CONTINUE
      OZONE = 0D0
      ACID = 0D0
      DO 70 I = 1, NBOX
         OZONE = OZONE + C(3,I)
         ACID = ACID + C(9,I)
   70 CONTINUE
      PRINT *, 'check ozone', OZONE
      PRINT *, 'check acid', ACID
      PRINT *, 'check steps', NSTEP
      END
