! A local array with a subscript that the data choose stays in memory.
!@ loops has view counts\(
!@ data integer :: bin(n), total(3) | 1, 3
!@ run call work(bin, total, n)
module kernel
contains
  subroutine work(bin, total, n)
    integer :: bin(n), total(3), counts(3)
    counts = 0
    do i = 1, n
      counts(bin(i)) = counts(bin(i)) + 1
    end do
    total = counts
  end subroutine
end module
