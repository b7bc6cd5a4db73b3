! A vector is reversed.
!@ family stream
!@ sizes 1500 4000000
!@ real(8) :: x(n)
!@ call reverse_in_place(x)
module reverse_in_place_m
  implicit none
contains
  subroutine reverse_in_place(x)
    real(8), intent(inout) :: x(:)
    x = x(size(x):1:-1)
  end subroutine
end module reverse_in_place_m
