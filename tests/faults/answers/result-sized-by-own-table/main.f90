use winds
print '(3a)', '<', wind(2 + command_argument_count()), '>'
end
