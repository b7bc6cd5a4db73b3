complex(8) :: z(7)
real(8) :: e(7) = 0, d(7) = 0
z = [(i, i = 1, 7)]
call phases(7, .false., z, e, d)
print '(2f5.1)', sum(e) - 19, sum(d)
end
subroutine tell(t, pair)
  complex(8) :: t
  real(8) :: pair(3)
  write (*, '(2f5.1)', advance='no') real(t), pair(2) + 30
end
