! TRANSFER between numbers of different sizes, and short strings, need no call.
!@ loops lacks memmove|memcmp|memset
!@ avx2 fires vectorize
!@ data real(4) :: a(n), b(n)
!@ data integer(8) :: words(n)
!@ run call work(a, b, words, n)
module kernel
contains
  subroutine work(a, b, words, n)
    real(4) :: a(n), b(n), pair(2)
    integer(8) :: words(n)
    character(4) :: tag(n)
    character(3) :: short
    do i = 1, n
      words(i) = transfer([a(i), b(i)], 0_8)
      pair = transfer(words(i), pair)
      a(i) = pair(2) - 2*pair(1)
    end do
    do i = 1, n
      tag(i) = 'wet'
      if (b(i) > 0) tag(i) = 'frozen'
    end do
    do i = 1, n
      short = tag(i)
      select case (tag(i))
      case ('wet')
        b(i) = 1
      case ('froz  ')
        b(i) = 2
      end select
      if (short /= 'fro') b(i) = b(i) + 4
    end do
  end subroutine
end module
