! LU factorization without pivoting, in Fortran 77 style and single precision.
!@ family dense
!@ sizes 85 700
!@ real(4) :: a(n+1,n), lu(n+1,n)
!@ setup do i = 1, n; a(i,i) = a(i,i) + n; end do
!@ call gauss_eliminate(n, a, lu, n + 1)
module gauss_eliminate_m
contains
  subroutine gauss_eliminate(n, a, alu, lda)
    real a(lda,*), alu(lda,*)
    do 20 j = 1, n
      do 10 i = 1, n
        alu(i,j) = a(i,j)
10    continue
20  continue
    do 60 k = 1, n - 1
      if (alu(k,k) .eq. 0.0) go to 60
      t = 1.0/alu(k,k)
      do 30 i = k + 1, n
        alu(i,k) = t*alu(i,k)
30    continue
      do 50 j = k + 1, n
        t = alu(k,j)
        do 40 i = k + 1, n
          alu(i,j) = alu(i,j) - t*alu(i,k)
40      continue
50    continue
60  continue
    return
  end subroutine
end module gauss_eliminate_m
