! Doubles are rounded to singles and to scaled integers.
!@ family stream
!@ sizes 1500 4000000
!@ real(8) :: x(n)
!@ real(4) :: single(n)
!@ integer :: packed(n)
!@ call pack_precision(x, single, packed)
module pack_precision_m
  implicit none
contains
  subroutine pack_precision(x, single, packed)
    real(8), intent(in) :: x(:)
    real, intent(out) :: single(:)
    integer, intent(out) :: packed(:)
    single = real(x)
    packed = nint(1000*x)
  end subroutine
end module pack_precision_m
