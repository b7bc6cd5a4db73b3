module decay
  implicit none
contains
  subroutine halve(amount, steps)
    real(8), intent(inout) :: amount
    integer, intent(out) :: steps
    external :: record
    amount = amount/2 + gamma(amount)
    steps = int(amount)
    if (steps > 9) call record(steps + 1)
  end subroutine

  real(8) function quarter(amount)
    real(8), value :: amount
    integer :: steps
    call halve(amount, steps)
    call halve(amount, steps)
    quarter = amount + steps
  end function

  subroutine age(samples)
    real(8), intent(inout) :: samples(:)
    real(8) :: left
    integer :: i, steps
    left = quarter(samples(1))
    call halve(left, steps)
    !$omp parallel do
    do i = 1, size(samples)
      samples(i) = quarter(samples(i)) + left*steps
    end do
  end subroutine
end module
