! A module array behind a flag has its descriptor read once, and only if the flag is set.
!@ fires hoist
!@ data real(8) :: a(n), b(n)
!@ run call work(a, .false., n)
!@ run forcing = b
!@ run call work(a, .true., n)
!@ run deallocate(forcing)
module kernel
  real(8), allocatable :: forcing(:)
contains
  subroutine work(a, forced, n)
    real(8) :: a(n)
    logical :: forced
    do i = 1, n
      a(i) = a(i)/2
      if (forced) a(i) = a(i) + forcing(i)
    end do
  end subroutine
end module
