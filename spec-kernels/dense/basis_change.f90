! Each pencil is multiplied by a matrix through a scratch vector.
!@ family dense
!@ sizes 20 90
!@ real(8) :: a(n,n,n), c(n,n), b(n,n,n)
!@ call basis_change(n, a, c, b)
module basis_change_m
  implicit none
contains
  subroutine basis_change(n, a, c, b)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n,n,n), c(n,n)
    real(8), intent(out) :: b(n,n,n)
    real(8) :: work(n)
    integer :: p, q, r, s
    do r = 1, n
      do q = 1, n
        do p = 1, n
          work(p) = 0
          do s = 1, n
            work(p) = work(p) + a(s,q,r)*c(s,p)
          end do
        end do
        b(:,q,r) = work
      end do
    end do
  end subroutine
end module basis_change_m
