! The IEEE procedures that need neither the floating-point environment nor the host's types.
module ieee_arithmetic
  intrinsic :: ieee_copy_sign, ieee_is_finite, ieee_is_nan, ieee_scalb, ieee_selected_real_kind, ieee_unordered
end module
