! Columns whose length only the caller knows get a version for three elements.
!@ remarks has columns of three elements
!@ avx2 fires vectorize
!@ sizes 0 3,0 3,5 3,37 2,9 4,19
!@ data real(8) :: v(n, m), w(n, m)
!@ run call work(v, w)
module kernel
contains
  subroutine work(v, w)
    real(8) :: v(:, :), w(:, :)
    do i = 1, size(v, 2)
      w(:, i) = v(:, i)/(1 + sum(v(:, i)**2))
    end do
  end subroutine
end module
