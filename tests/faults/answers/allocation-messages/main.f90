integer :: codes(2)
character(60) :: messages(2)
call fail_twice(codes, messages)
print *, codes, messages
end
