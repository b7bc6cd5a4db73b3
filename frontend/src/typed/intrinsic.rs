//! The intrinsic procedures that are left for run time.
//!
//! The others are rewritten: INT, REAL, DBLE and LOGICAL become conversions, LGE and its kin comparisons,
//! DPROD a product, specific names their generics, and inquiries about types become constants.

/// Unless a variant says otherwise, the arguments are the standard's and have the result's type.
/// Bit positions, shift counts and lengths are integers of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elemental {
    /// Of an integer, a real, or a complex of the result's kind.
    Abs,
    /// Two or more integers or reals.
    Max,
    Min,
    Mod,
    Modulo,
    Sign,
    Dim,
    /// `(tsource, fsource, mask)`, of any type.
    Merge,
    Aint,
    Anint,
    /// These three take a real of either kind and give an integer.
    Nint,
    Floor,
    Ceiling,
    /// `(re, im)`: two reals of the result's kind.
    Complex,
    /// Of a complex of the result's kind.
    Aimag,
    Conjg,
    /// A function of the math library. Those up to `Atanh` also take a complex.
    Math(Math),
    /// Of a real; gives a logical.
    IsNan,
    /// Of a real; gives an integer.
    Exponent,
    Fraction,
    Spacing,
    Rrspacing,
    /// `(x, i)`
    Scale,
    /// `(x, i)`
    SetExponent,
    /// `(x, s)`; `s` is a real of either kind.
    Nearest,
    Not,
    Iand,
    Ior,
    Ieor,
    /// `(i, shift)`. In all shifts the count may equal the width.
    Ishft,
    /// `(i, shift, size)`; `size` is always given.
    Ishftc,
    Shiftl,
    Shiftr,
    Shifta,
    /// `(i, j, shift)`
    Dshiftl,
    Dshiftr,
    /// `(i, pos, len)`
    Ibits,
    Ibset,
    Ibclr,
    /// `(i, pos)`; gives a logical.
    Btest,
    /// These three take an integer of any kind.
    Popcnt,
    Leadz,
    Trailz,
    /// The code, 0 to 255, of one character.
    Ichar,
    /// The character for an integer of any kind.
    Char,
    LenTrim,
    Adjustl,
    Adjustr,
    /// `(string, substring or set, back)`; `back` is always given.
    Index,
    Scan,
    Verify,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Math {
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Log10,
    Erf,
    Erfc,
    Gamma,
    LogGamma,
    BesselJ0,
    BesselJ1,
    BesselY0,
    BesselY1,
    /// `(y, x)`
    Atan2,
    /// `(x, y)`
    Hypot,
}

/// Questions about the first argument, whose value is not needed. `dim` need not be constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inquiry {
    /// `(array [, dim])`
    Size,
    /// `(array, dim)`. Without DIM these, and SHAPE, become array constructors.
    Lbound,
    Ubound,
    Len,
    Present,
    Allocated,
    /// `(pointer [, target])`
    Associated,
    IsContiguous,
    /// The address of a variable or a procedure, as an `integer(8)`.
    Address,
    /// The guards of SELECT TYPE, for a polymorphic scalar.
    TypeIs(super::RecordId),
    ClassIs(super::RecordId),
}

/// DOT_PRODUCT is a `Sum` or an `Any` of an elementwise expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    Product,
    Maxval,
    Minval,
    Iall,
    Iany,
    Iparity,
    Norm2,
    /// For these four `array` is the logical mask.
    All,
    Any,
    Parity,
    Count,
    Maxloc,
    Minloc,
    Findloc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayFunction {
    /// `(a, b)`, both of the result's type.
    Matmul,
    Transpose,
    /// `(source, dim, ncopies)`
    Spread,
    /// `(source, shape, pad?, order?)`
    Reshape,
    /// `(array, shift, dim)`; `dim` is always given.
    Cshift,
    /// `(array, shift, boundary?, dim)`; `dim` is always given, and `boundary` unless the type is character.
    Eoshift,
    /// `(array, mask, vector?)`
    Pack,
    /// `(vector, mask, field)`
    Unpack,
    /// `(source, mold, size?)`
    Transfer,
    /// `(string)`
    Trim,
    /// `(string, ncopies)`
    Repeat,
}
