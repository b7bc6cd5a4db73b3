! Moves water from each cell to the one downstream, by the formula of Manning.
!@ family gather
!@ sizes 512 300000
!@ real(8) :: storage(n), slope(n), width(n), inflow(n), outflow(n)
!@ integer :: down(n)
!@ setup down = [(merge(k + 1 + mod(down(k), 9), 0, k < n - 10), k = 1, n)]
!@ call river_routing(n, down, storage, slope, width, inflow, outflow)
module river_routing_m
  implicit none
contains
  subroutine river_routing(n, down, storage, slope, width, inflow, outflow)
    integer, intent(in) :: n, down(n)
    real(8), intent(in) :: storage(n), slope(n), width(n)
    real(8), intent(out) :: inflow(n), outflow(n)
    real(8) :: depth
    integer :: c
    inflow = 0
    do c = 1, n
      depth = storage(c)/width(c)
      outflow(c) = min(storage(c), width(c)*depth**(5d0/3)*sqrt(slope(c)))
      if (down(c) > 0) inflow(down(c)) = inflow(down(c)) + outflow(c)
    end do
  end subroutine
end module river_routing_m
