! WHERE with several branches. With OpenMP.
!@ family mask
!@ sizes 100 1400
!@ real(4) :: depth(n,n), discharge(n,n), velocity(n,n), drag(n,n)
!@ call wet_and_dry(depth, discharge, velocity, drag)
module wet_and_dry_m
  implicit none
contains
  subroutine wet_and_dry(depth, discharge, velocity, drag)
    real, intent(in), dimension(:,:) :: depth, discharge
    real, intent(inout), dimension(:,:) :: velocity, drag
    !$omp parallel workshare
    where (depth > 1.1)
      velocity = discharge/depth
      drag = 0.003*abs(velocity)
    elsewhere (depth > 0.7)
      velocity = discharge*depth
      drag = 0.01
    elsewhere
      velocity = 0
    end where
    !$omp end parallel workshare
  end subroutine
end module wet_and_dry_m
