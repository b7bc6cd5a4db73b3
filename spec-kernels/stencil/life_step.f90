! A cellular automaton on a torus, with neighbours by MODULO.
!@ family stencil
!@ sizes 90 2000
!@ integer :: old(n,n), new(n,n)
!@ setup old = mod(old, 2)
!@ call life_step(old, new)
module life_step_m
  implicit none
contains
  subroutine life_step(old, new)
    integer, intent(in) :: old(:,:)
    integer, intent(out) :: new(:,:)
    integer :: i, j, di, dj, live, n
    n = size(old,1)
    do j = 1, n
      do i = 1, n
        live = -old(i,j)
        do dj = -1, 1
          do di = -1, 1
            live = live + old(modulo(i + di - 1, n) + 1, modulo(j + dj - 1, n) + 1)
          end do
        end do
        new(i,j) = merge(1, 0, live == 3 .or. live == 2 .and. old(i,j) == 1)
      end do
    end do
  end subroutine
end module life_step_m
