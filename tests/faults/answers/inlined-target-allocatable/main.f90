use m
print *, total(100)
end
