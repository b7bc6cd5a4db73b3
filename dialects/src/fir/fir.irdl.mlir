// The array operations of flang's FIR, as far as addressing needs them. Each type's parameter is its rank.
// IRDL keeps types and operations in one symbol table, hence the `_type` in some names.
irdl.dialect @fir {
  irdl.type @shape_type {
    %rank = irdl.base "#builtin.integer"
    irdl.parameters(rank: %rank)
  }
  irdl.type @shift_type {
    %rank = irdl.base "#builtin.integer"
    irdl.parameters(rank: %rank)
  }
  irdl.type @slice_type {
    %rank = irdl.base "#builtin.integer"
    irdl.parameters(rank: %rank)
  }
  irdl.type @box {
    %rank = irdl.base "#builtin.integer"
    irdl.parameters(rank: %rank)
  }

  // The extent of each dimension; -1 in the last of an assumed-size array.
  irdl.operation @shape {
    %index = irdl.is i64
    %shape = irdl.base @fir::@shape_type
    irdl.operands(extents: variadic %index)
    irdl.results(shape: %shape)
  }

  // The lower bound of each dimension.
  irdl.operation @shift {
    %index = irdl.is i64
    %shift = irdl.base @fir::@shift_type
    irdl.operands(origins: variadic %index)
    irdl.results(shift: %shift)
  }

  // A section: a first subscript and a step for each dimension, and the byte offset of a component.
  irdl.operation @slice {
    %index = irdl.is i64
    %slice = irdl.base @fir::@slice_type
    %bytes = irdl.base "#builtin.integer"
    irdl.operands(triplets: variadic %index)
    irdl.results(slice: %slice)
    irdl.attributes {"component" = %bytes}
  }

  // An array: the address of its first element, its shape, and the stride of each dimension in bytes.
  irdl.operation @embox {
    %rank = irdl.any
    %pointer = irdl.is !llvm.ptr
    %index = irdl.is i64
    %shape = irdl.parametric @fir::@shape_type<%rank>
    %box = irdl.parametric @fir::@box<%rank>
    irdl.operands(base: %pointer, shape: %shape, strides: variadic %index)
    irdl.results(box: %box)
  }

  // The address of an element, or a vector of addresses if a subscript is a vector. With a slice, subscripts count
  // its steps from zero. They are in bounds unless `masked` is true.
  // Bit d of `vector_dimensions` is set if dimension d takes the next of the vector subscripts.
  irdl.operation @xarray_coor {
    %rank = irdl.any
    %box = irdl.parametric @fir::@box<%rank>
    %shift = irdl.parametric @fir::@shift_type<%rank>
    %slice = irdl.parametric @fir::@slice_type<%rank>
    %scalar = irdl.is i64
    %pointer = irdl.is !llvm.ptr
    %vector = irdl.base "!builtin.vector"
    %pointers = irdl.base "!builtin.vector"
    %address = irdl.any_of(%pointer, %pointers)
    %flag = irdl.base "#builtin.integer"
    %dimensions = irdl.base "#builtin.integer"
    irdl.operands(box: %box, shift: %shift, slice: optional %slice, subscripts: variadic %scalar,
                  vector_subscripts: variadic %vector)
    irdl.results(address: %address)
    irdl.attributes {"masked" = %flag, "vector_dimensions" = %dimensions}
  }
}
