call show()
end
