! Second-order recursive filter along each seismic trace; the samples of one instant are contiguous.
!@ family order
!@ sizes 60 1500
!@ real(4) :: raw(n,n+40), gain(n), filtered(n,n+40)
!@ call trace_filter(raw, gain, -0.6, 0.2, filtered)
module trace_filter_m
  implicit none
contains
  subroutine trace_filter(raw, gain, a1, a2, filtered)
    real, intent(in) :: raw(:,:), gain(:), a1, a2
    real, intent(out) :: filtered(:,:)
    real :: x, y, delay1, delay2
    integer :: trace, t
    do trace = 1, size(raw,1)
      delay1 = 0
      delay2 = 0
      do t = 1, size(raw,2)
        x = gain(trace)*raw(trace,t)
        y = x + delay1
        delay1 = 2*x - a1*y + delay2
        delay2 = x - a2*y
        filtered(trace,t) = y
      end do
    end do
  end subroutine
end module trace_filter_m
