C     Gaussian elimination with row pivoting, for small dense systems.
      SUBROUTINE FACTOR(A, LDA, N, IPIV, INFO)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION A(LDA,*), IPIV(*)
      INFO = 0
      DO 60 K = 1, N
         L = K
         DO 10 I = K + 1, N
            IF (ABS(A(I,K)) .GT. ABS(A(L,K))) L = I
   10    CONTINUE
         IPIV(K) = L
         IF (A(L,K) .EQ. 0D0) THEN
            INFO = K
            RETURN
         END IF
         IF (L .EQ. K) GO TO 30
         DO 20 J = 1, N
            T = A(K,J)
            A(K,J) = A(L,J)
            A(L,J) = T
   20    CONTINUE
   30    T = 1D0/A(K,K)
         DO 40 I = K + 1, N
   40    A(I,K) = A(I,K)*T
         DO 50 J = K + 1, N
            DO 50 I = K + 1, N
   50    A(I,J) = A(I,J) - A(I,K)*A(K,J)
   60 CONTINUE
      END

      SUBROUTINE SOLVE(A, LDA, N, IPIV, B)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION A(LDA,*), IPIV(*), B(*)
      DO 10 K = 1, N
         T = B(IPIV(K))
         B(IPIV(K)) = B(K)
         B(K) = T
   10 CONTINUE
      DO 20 K = 1, N - 1
         DO 20 I = K + 1, N
   20 B(I) = B(I) - A(I,K)*B(K)
      DO 40 K = N, 1, -1
         B(K) = B(K)/A(K,K)
         DO 30 I = 1, K - 1
   30    B(I) = B(I) - A(I,K)*B(K)
   40 CONTINUE
      END
