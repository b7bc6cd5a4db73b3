! Checks a field for values out of range, with ANY and COUNT, before it clips them.
!@ family mask
!@ sizes 45 512
!@ real(8) :: t(n,n), clipped(n,n)
!@ integer :: bad
!@ call any_invalid(t, clipped, bad)
module any_invalid_m
  implicit none
contains
  subroutine any_invalid(t, clipped, bad)
    real(8), intent(in) :: t(:,:)
    real(8), intent(out) :: clipped(:,:)
    integer, intent(out) :: bad
    bad = -1
    if (any(t < 0)) return
    bad = count(t > 1.4d0)
    where (t > 1.4d0)
      clipped = 1.4d0
    elsewhere
      clipped = t
    end where
  end subroutine
end module any_invalid_m
