! Loads from other rows and stores to other arrays come between the fields of a record, and one field is read back.
!@ flags -O3 --plan=j,i:lanes4
!@ avx2,avx512 fires vectorize
!@ avx2,avx512 llvm lacks masked.store|scatter|extractelement <4 x double>
!@ data real(8) :: r(3, n, m + 2), s(2, n, m)
!@ run call work(r, s, n, m)
module kernel
contains
  subroutine work(r, s, n, m)
    real(8) :: r(3, n, m + 2), s(2, n, m)
    do j = 1, m
      do i = 1, n
        r(1, i, j) = r(1, i, j) - s(1, i, j)*r(1, i, j + 1)
        s(1, i, j) = r(1, i, j)/2
        r(2, i, j) = r(2, i, j) - r(2, i, j + 2)
        r(1, i, j) = r(1, i, j) + r(2, i, j)
        r(3, i, j) = r(3, i, j + 1)*s(2, i, j)
        s(2, i, j) = s(1, i, j) + 1
      end do
    end do
  end subroutine
end module
