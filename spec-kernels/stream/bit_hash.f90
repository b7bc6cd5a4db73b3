! Mixes the bits of 64-bit keys, and counts those that are set.
!@ family stream
!@ sizes 45 20000
!@ integer(8) :: keys(n)
!@ integer :: bucket(n), ones
!@ call bit_hash(keys, bucket, ones)
module bit_hash_m
  implicit none
contains
  subroutine bit_hash(keys, bucket, ones)
    integer(8), intent(in) :: keys(:)
    integer, intent(out) :: bucket(:), ones
    integer(8) :: h
    integer :: i
    ones = 0
    do i = 1, size(keys)
      h = ieor(keys(i), ishft(keys(i), 13))
      h = ieor(h, ishft(h, -7))
      h = ieor(h, ishftc(h, 17))
      bucket(i) = int(ibits(h, 5, 10))
      ones = ones + popcnt(h)
    end do
  end subroutine
end module bit_hash_m
