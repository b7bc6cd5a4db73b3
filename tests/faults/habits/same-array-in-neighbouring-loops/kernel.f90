subroutine smooth(n, m, before, after)
  real(8) :: before(n,m), after(n,m), across(n)
  do j = 1, m
    do i = 2, n-1
      across(i) = before(i-1,j) + before(i+1,j)
    end do
    do i = 2, n-1
      after(i,j) = across(i)
    end do
  end do
end
subroutine smooth_columns(n, m, before, after)
  real(8) :: before(n,m), after(n,m), sums(n,m)
  sums(:,2:m-1) = before(:,1:m-2) + before(:,3:m)
  after(:,2:m-1) = sums(:,2:m-1)
end
subroutine smooth_common(after)
  real(8) :: before(45), after(45), sums(45)
  common /field/ before
  sums(2:44) = before(1:43) + before(3:45)
  after(2:44) = sums(2:44)
end
subroutine differences(n, before, after)
  real(8) :: before(n), after(n), old, new
  old = 0
  do i = 1, n
    new = before(i)
    after(i) = new - old
    old = new
  end do
end
subroutine copy(n, from, to)
  real(8) :: from(n), to(n)
  do i = 1, n
    to(i) = from(i)
  end do
end
subroutine scale(n, from, to)
  real(8) :: from(*), to(*), scaled(n)
  do i = 1, n
    scaled(i) = 2*from(i)
  end do
  do i = 1, n
    to(i) = scaled(i) + 1
  end do
end
