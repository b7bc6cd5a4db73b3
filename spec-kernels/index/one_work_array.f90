! Fortran 77 storage: the fields are parts of one work array, at offsets that the caller gives.
!@ family index
!@ sizes 45 512
!@ real(8) :: work(3*n*n)
!@ call one_work_array(n, work, 0, n*n, 2*n*n)
module one_work_array_m
  implicit none
contains
  subroutine one_work_array(n, work, iu, iv, iw)
    integer, intent(in) :: n, iu, iv, iw
    real(8), intent(inout) :: work(*)
    integer :: i, j, p
    do j = 2, n-1
      do i = 2, n-1
        p = i + (j-1)*n
        work(iw+p) = work(iv+p)*(work(iu+p+1) - work(iu+p-1)) + work(iu+p+n) - work(iu+p-n)
      end do
    end do
  end subroutine
end module one_work_array_m
