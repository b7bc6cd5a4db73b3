! Coupled-cluster ring term: two four-index tensors contracted over an occupied and a virtual orbital.
!@ family dense
!@ sizes 11 62
!@ real(8) :: w(n,n/6+3,n,n/6+3), t(n,n,n/6+3,n/6+3), r(n,n,n/6+3,n/6+3)
!@ call ring_contraction(n, n/6+3, w, t, r)
module ring_contraction_m
  implicit none
contains
  subroutine ring_contraction(nv, no, w, t, r)
    integer, intent(in) :: nv, no
    real(8), intent(in) :: w(nv,no,nv,no), t(nv,nv,no,no)
    real(8), intent(out) :: r(nv,nv,no,no)
    real(8) :: total
    integer :: a, b, c, i, j, k
    do j = 1, no
      do i = 1, no
        do b = 1, nv
          do a = 1, nv
            total = 0
            do k = 1, no
              do c = 1, nv
                total = total + t(a,c,i,k)*w(c,k,b,j)
              end do
            end do
            r(a,b,i,j) = total
          end do
        end do
      end do
    end do
  end subroutine
end module ring_contraction_m
