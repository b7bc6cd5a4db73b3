! A string argument that the loop cannot change is compared once, in front of it.
!@ fires vectorize
!@ data real(8) :: a(n), b(n)
!@ run call work('harmonic   ', a, b, n)
!@ run call work('harm', b, a, n)
!@ run call work('', a, b, n)
!@ run call work('mean', a, b, n)
!@ run call guarded(a, n)
!@ run call guarded(a, n, 'mean')
module kernel
contains
  subroutine work(scheme, a, b, n)
    character(*), intent(in) :: scheme
    integer :: n, i
    real(8) :: a(n), b(n)
    do i = 1, n
      if (trim(scheme) == 'mean') then
        a(i) = (a(i) + b(i))/2
      else if (scheme >= 'harmonic') then
        a(i) = a(i)*b(i)
      end if
      select case (trim(scheme))
      case ('harm')
        b(i) = b(i) + 1
      case (' ')
        b(i) = -b(i)
      end select
    end do
  end subroutine

  ! Neither an absent string nor a substring may be read ahead of its test.
  subroutine guarded(a, n, scheme)
    character(*), intent(in), optional :: scheme
    integer :: n, i
    real(8) :: a(n)
    do i = 1, n
      if (.not. present(scheme)) cycle
      if (scheme == 'mean') a(i) = a(i) + 1
      if (i > len(scheme)) cycle
      if (scheme(i:) == 'an') a(i) = 2*a(i)
    end do
  end subroutine
end module
