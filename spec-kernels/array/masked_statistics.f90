! COUNT, SUM and MAXLOC under one mask.
!@ family array
!@ sizes 70 1200
!@ real(8) :: a(n,n), w(n,n), mean(n)
!@ integer :: counts(n), peak(n)
!@ call masked_statistics(a, w, mean, counts, peak)
module masked_statistics_m
  implicit none
contains
  subroutine masked_statistics(a, w, mean, counts, peak)
    real(8), intent(in) :: a(:,:), w(:,:)
    real(8), intent(out) :: mean(:)
    integer, intent(out) :: counts(:), peak(:)
    logical :: wet(size(a,1),size(a,2))
    wet = w > 0.8d0
    counts = count(wet, dim=2)
    mean = sum(a*w, dim=2, mask=wet)/max(counts, 1)
    peak = maxloc(a, dim=2, mask=wet)
  end subroutine
end module masked_statistics_m
