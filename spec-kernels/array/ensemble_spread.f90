! Mean, spread and inflation of an ensemble whose members lie along the last subscript.
!@ family array
!@ sizes 17 200
!@ real(8) :: members(n,n,20), inflated(n,n,20), mean(n,n), deviation(n,n)
!@ call ensemble_spread(members, mean, deviation, inflated)
module ensemble_spread_m
  implicit none
contains
  subroutine ensemble_spread(members, mean, deviation, inflated)
    real(8), intent(in) :: members(:,:,:)
    real(8), intent(out) :: mean(:,:), deviation(:,:), inflated(:,:,:)
    integer :: m
    m = size(members, 3)
    mean = sum(members, dim=3)/m
    deviation = sqrt(sum((members - spread(mean, 3, m))**2, dim=3)/(m - 1))
    inflated = spread(mean, 3, m) + 1.05d0*(members - spread(mean, 3, m))
  end subroutine
end module ensemble_spread_m
