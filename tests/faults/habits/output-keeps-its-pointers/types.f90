module types
  type :: field
    real, pointer :: values(:)
  end type
  type :: state
    type(field) :: heat
    real, pointer :: mass
  end type
  type :: link
    real, pointer :: next => null()
  end type
end module
