subroutine show()
  use money, only: price, write(formatted)
  print '(dt)', price(12)
end
