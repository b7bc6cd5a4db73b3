! Gradient on spectral elements: three small contractions per point. With OpenMP.
!@ family dense
!@ sizes 8 1100
!@ real(8) :: u(10,10,10,n), ur(10,10,10,n), us(10,10,10,n), ut(10,10,10,n), d(10,10)
!@ call spectral_gradient(d, u, ur, us, ut)
module spectral_gradient_m
  implicit none
contains
  subroutine spectral_gradient(d, u, ur, us, ut)
    real(8), intent(in) :: d(:,:), u(:,:,:,:)
    real(8), intent(out), dimension(:,:,:,:) :: ur, us, ut
    real(8) :: r, s, t
    integer :: e, i, j, k, l, p
    p = size(d,1)
    !$omp parallel do private(r, s, t)
    do e = 1, size(u,4)
      do k = 1, p
        do j = 1, p
          do i = 1, p
            r = 0; s = 0; t = 0
            do l = 1, p
              r = r + d(i,l)*u(l,j,k,e)
              s = s + d(j,l)*u(i,l,k,e)
              t = t + d(k,l)*u(i,j,l,e)
            end do
            ur(i,j,k,e) = r
            us(i,j,k,e) = s
            ut(i,j,k,e) = t
          end do
        end do
      end do
    end do
  end subroutine
end module spectral_gradient_m
