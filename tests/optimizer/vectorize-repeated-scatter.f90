! Subscripts that may repeat keep every update.
!@ loops lacks bins\(.*\):f64x.* = bins
!@ data real(8) :: bins(4), w(n)
!@ data integer :: at(n) | 1, 4
!@ run call work(bins, w, at, n)
module kernel
contains
  subroutine work(bins, w, at, n)
    real(8) :: bins(4), w(n)
    integer :: at(n)
    do i = 1, n
      bins(at(i)) = bins(at(i)) + sqrt(abs(w(i)))
    end do
  end subroutine
end module
