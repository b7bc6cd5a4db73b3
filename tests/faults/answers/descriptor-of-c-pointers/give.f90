subroutine give() bind(c)
  use iso_c_binding
  interface
    subroutine take(pointers) bind(c)
      import
      type(c_ptr) :: pointers(:)
    end subroutine
  end interface
  type(c_ptr) :: pointers(3)
  pointers = c_null_ptr
  call take(pointers)
end
