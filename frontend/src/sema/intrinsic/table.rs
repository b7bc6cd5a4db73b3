//! Every intrinsic procedure's name, keywords and form.

use crate::typed::{ArrayFunction, Comparison, Elemental, Inquiry, Math, Reduction, Routine};

/// The types that an argument may have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Integer,
    Real,
    Complex,
    Logical,
    Character,
    /// Integer or real.
    Ordered,
    /// Real or complex.
    Floating,
    Numeric,
    Any,
}

/// The type of a result, before any KIND argument.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Yields {
    /// That of the first argument.
    Same,
    /// The same, except that a complex gives a real.
    Magnitude,
    Integer,
    Real,
    Double,
    Logical,
    Character,
}

/// A property of a type.
#[derive(Clone, Copy)]
pub(super) enum Model {
    Kind,
    BitSize,
    Digits,
    Epsilon,
    Huge,
    Tiny,
    MaxExponent,
    MinExponent,
    Precision,
    Radix,
    Range,
    NewLine,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// All arguments are brought to one type.
    Uniform(Elemental, Class, Yields),
    /// The arguments keep their types.
    Mixed(Elemental, &'static [Class], Yields),
    Convert(Class, Yields),
    Complex(Yields),
    Compare(Comparison, Class),
    Rewritten(Rewrite),
    Model(Model, Class),
    Inquiry(Inquiry),
    Shape,
    StorageBits,
    StorageBytes,
    SelectedIntKind,
    SelectedRealKind,
    SelectedCharKind,
    Null,
    CAddress(&'static str),
    CAssociated,
    Reduce(Reduction, Class),
    DotProduct,
    Array(ArrayFunction),
    Subroutine(Subroutine),
}

/// Elemental functions that need a step of their own.
#[derive(Clone, Copy)]
pub(super) enum Rewrite {
    Merge,
    MergeBits,
    Dprod,
    Poppar,
    Maskl,
    Maskr,
    IsFinite,
    Unordered,
}

#[derive(Clone, Copy)]
pub(super) enum Subroutine {
    Service(Routine),
    MoveAlloc,
    Mvbits,
    CFPointer,
}

use {Class as C, Elemental as E, Form::*, Yields as Y};

const fn same(function: Elemental, class: Class) -> Form {
    Uniform(function, class, Y::Same)
}

const fn math(function: Math, class: Class) -> Form {
    same(E::Math(function), class)
}

const fn bits(function: Elemental) -> Form {
    Mixed(function, &[C::Integer, C::Integer, C::Integer], Y::Same)
}

const SEARCH: &[Class] = &[C::Character, C::Character, C::Logical];
const SCALING: &[Class] = &[C::Real, C::Integer];

/// Names, keywords and form. `?` marks an optional argument, and `...` any number of further ones.
/// Names that start with `c_` or `ieee_` exist only through their modules.
pub(super) const TABLE: &[(&str, &str, Form)] = &[
    ("abs iabs dabs cabs cdabs zabs", "a", Uniform(E::Abs, C::Numeric, Y::Magnitude)),
    ("max max0 amax1 dmax1", "a1 a2 ...", same(E::Max, C::Ordered)),
    ("min min0 amin1 dmin1", "a1 a2 ...", same(E::Min, C::Ordered)),
    ("amax0", "a1 a2 ...", Uniform(E::Max, C::Integer, Y::Real)),
    ("amin0", "a1 a2 ...", Uniform(E::Min, C::Integer, Y::Real)),
    ("max1", "a1 a2 ...", Uniform(E::Max, C::Real, Y::Integer)),
    ("min1", "a1 a2 ...", Uniform(E::Min, C::Real, Y::Integer)),
    ("mod amod dmod", "a p", same(E::Mod, C::Ordered)),
    ("modulo", "a p", same(E::Modulo, C::Ordered)),
    ("sign isign dsign", "a b", same(E::Sign, C::Ordered)),
    ("ieee_copy_sign", "x y", same(E::Sign, C::Real)),
    ("dim idim ddim", "x y", same(E::Dim, C::Ordered)),
    ("aint dint", "a kind?", same(E::Aint, C::Real)),
    ("anint dnint", "a kind?", same(E::Anint, C::Real)),
    ("nint idnint", "a kind?", Mixed(E::Nint, &[C::Real], Y::Integer)),
    ("floor", "a kind?", Mixed(E::Floor, &[C::Real], Y::Integer)),
    ("ceiling", "a kind?", Mixed(E::Ceiling, &[C::Real], Y::Integer)),
    ("aimag dimag imag imagpart", "z", Uniform(E::Aimag, C::Complex, Y::Magnitude)),
    ("conjg dconjg", "z", same(E::Conjg, C::Complex)),
    ("int ifix idint", "a kind?", Convert(C::Numeric, Y::Integer)),
    ("real realpart", "a kind?", Convert(C::Numeric, Y::Magnitude)),
    ("float sngl", "a", Convert(C::Ordered, Y::Real)),
    ("dble dfloat dreal", "a", Convert(C::Numeric, Y::Double)),
    ("logical", "l kind?", Convert(C::Logical, Y::Logical)),
    ("cmplx", "x y? kind?", Complex(Y::Real)),
    ("dcmplx", "x y?", Complex(Y::Double)),
    ("dprod", "x y", Rewritten(Rewrite::Dprod)),
    ("merge", "tsource fsource mask", Rewritten(Rewrite::Merge)),
    ("sqrt dsqrt csqrt cdsqrt zsqrt", "x", math(Math::Sqrt, C::Floating)),
    ("exp dexp cexp cdexp zexp", "x", math(Math::Exp, C::Floating)),
    ("log alog dlog clog cdlog zlog", "x", math(Math::Log, C::Floating)),
    ("sin dsin csin cdsin zsin", "x", math(Math::Sin, C::Floating)),
    ("cos dcos ccos cdcos zcos", "x", math(Math::Cos, C::Floating)),
    ("tan dtan", "x", math(Math::Tan, C::Floating)),
    ("asin dasin", "x", math(Math::Asin, C::Floating)),
    ("acos dacos", "x", math(Math::Acos, C::Floating)),
    ("atan datan", "x", math(Math::Atan, C::Floating)),
    ("sinh dsinh", "x", math(Math::Sinh, C::Floating)),
    ("cosh dcosh", "x", math(Math::Cosh, C::Floating)),
    ("tanh dtanh", "x", math(Math::Tanh, C::Floating)),
    ("asinh dasinh", "x", math(Math::Asinh, C::Floating)),
    ("acosh dacosh", "x", math(Math::Acosh, C::Floating)),
    ("atanh datanh", "x", math(Math::Atanh, C::Floating)),
    ("log10 alog10 dlog10", "x", math(Math::Log10, C::Real)),
    ("erf derf", "x", math(Math::Erf, C::Real)),
    ("erfc derfc", "x", math(Math::Erfc, C::Real)),
    ("gamma dgamma", "x", math(Math::Gamma, C::Real)),
    ("log_gamma lgamma algama dlgama", "x", math(Math::LogGamma, C::Real)),
    ("bessel_j0 besj0 dbesj0", "x", math(Math::BesselJ0, C::Real)),
    ("bessel_j1 besj1 dbesj1", "x", math(Math::BesselJ1, C::Real)),
    ("bessel_y0 besy0 dbesy0", "x", math(Math::BesselY0, C::Real)),
    ("bessel_y1 besy1 dbesy1", "x", math(Math::BesselY1, C::Real)),
    ("atan2 datan2", "y x", math(Math::Atan2, C::Real)),
    ("hypot", "x y", math(Math::Hypot, C::Real)),
    ("isnan ieee_is_nan", "x", Mixed(E::IsNan, &[C::Real], Y::Logical)),
    ("ieee_is_finite", "x", Rewritten(Rewrite::IsFinite)),
    ("ieee_unordered", "x y", Rewritten(Rewrite::Unordered)),
    ("exponent", "x", Mixed(E::Exponent, &[C::Real], Y::Integer)),
    ("fraction", "x", same(E::Fraction, C::Real)),
    ("spacing", "x", same(E::Spacing, C::Real)),
    ("rrspacing", "x", same(E::Rrspacing, C::Real)),
    ("scale ieee_scalb", "x i", Mixed(E::Scale, SCALING, Y::Same)),
    ("set_exponent", "x i", Mixed(E::SetExponent, SCALING, Y::Same)),
    ("nearest", "x s", Mixed(E::Nearest, &[C::Real, C::Real], Y::Same)),
    ("not", "i", same(E::Not, C::Integer)),
    ("iand and", "i j", same(E::Iand, C::Integer)),
    ("ior or", "i j", same(E::Ior, C::Integer)),
    ("ieor xor", "i j", same(E::Ieor, C::Integer)),
    ("ishft", "i shift", bits(E::Ishft)),
    ("ishftc", "i shift size?", bits(E::Ishftc)),
    ("shiftl lshift", "i shift", bits(E::Shiftl)),
    ("shiftr", "i shift", bits(E::Shiftr)),
    ("shifta rshift", "i shift", bits(E::Shifta)),
    ("dshiftl", "i j shift", bits(E::Dshiftl)),
    ("dshiftr", "i j shift", bits(E::Dshiftr)),
    ("ibits", "i pos len", bits(E::Ibits)),
    ("ibset", "i pos", bits(E::Ibset)),
    ("ibclr", "i pos", bits(E::Ibclr)),
    ("btest", "i pos", Mixed(E::Btest, &[C::Integer, C::Integer], Y::Logical)),
    ("popcnt", "i", Mixed(E::Popcnt, &[C::Integer], Y::Integer)),
    ("leadz", "i", Mixed(E::Leadz, &[C::Integer], Y::Integer)),
    ("trailz", "i", Mixed(E::Trailz, &[C::Integer], Y::Integer)),
    ("poppar", "i", Rewritten(Rewrite::Poppar)),
    ("maskl", "i kind?", Rewritten(Rewrite::Maskl)),
    ("maskr", "i kind?", Rewritten(Rewrite::Maskr)),
    ("merge_bits", "i j mask", Rewritten(Rewrite::MergeBits)),
    ("bge", "i j", Compare(Comparison::Ge, C::Integer)),
    ("bgt", "i j", Compare(Comparison::Gt, C::Integer)),
    ("ble", "i j", Compare(Comparison::Le, C::Integer)),
    ("blt", "i j", Compare(Comparison::Lt, C::Integer)),
    ("lge", "string_a string_b", Compare(Comparison::Ge, C::Character)),
    ("lgt", "string_a string_b", Compare(Comparison::Gt, C::Character)),
    ("lle", "string_a string_b", Compare(Comparison::Le, C::Character)),
    ("llt", "string_a string_b", Compare(Comparison::Lt, C::Character)),
    ("ichar iachar", "c kind?", Mixed(E::Ichar, &[C::Character], Y::Integer)),
    ("char achar", "i kind?", Mixed(E::Char, &[C::Integer], Y::Character)),
    ("len_trim lnblnk", "string kind?", Mixed(E::LenTrim, &[C::Character], Y::Integer)),
    ("adjustl", "string", same(E::Adjustl, C::Character)),
    ("adjustr", "string", same(E::Adjustr, C::Character)),
    ("index", "string substring back? kind?", Mixed(E::Index, SEARCH, Y::Integer)),
    ("scan", "string set back? kind?", Mixed(E::Scan, SEARCH, Y::Integer)),
    ("verify", "string set back? kind?", Mixed(E::Verify, SEARCH, Y::Integer)),
    ("trim", "string", Array(ArrayFunction::Trim)),
    ("repeat", "string ncopies", Array(ArrayFunction::Repeat)),
    ("kind", "x", Model(Model::Kind, C::Any)),
    ("bit_size", "i", Model(Model::BitSize, C::Integer)),
    ("digits", "x", Model(Model::Digits, C::Ordered)),
    ("epsilon", "x", Model(Model::Epsilon, C::Real)),
    ("huge", "x", Model(Model::Huge, C::Ordered)),
    ("tiny", "x", Model(Model::Tiny, C::Real)),
    ("maxexponent", "x", Model(Model::MaxExponent, C::Real)),
    ("minexponent", "x", Model(Model::MinExponent, C::Real)),
    ("precision", "x", Model(Model::Precision, C::Floating)),
    ("radix", "x", Model(Model::Radix, C::Ordered)),
    ("range", "x", Model(Model::Range, C::Numeric)),
    ("new_line", "a", Model(Model::NewLine, C::Character)),
    ("selected_int_kind", "r", SelectedIntKind),
    ("selected_real_kind ieee_selected_real_kind", "p? r? radix?", SelectedRealKind),
    ("selected_char_kind", "name", SelectedCharKind),
    ("storage_size", "a kind?", StorageBits),
    ("sizeof c_sizeof", "x", StorageBytes),
    ("size", "array dim? kind?", Inquiry(Inquiry::Size)),
    ("lbound", "array dim? kind?", Inquiry(Inquiry::Lbound)),
    ("ubound", "array dim? kind?", Inquiry(Inquiry::Ubound)),
    ("shape", "source kind?", Shape),
    ("len", "string kind?", Inquiry(Inquiry::Len)),
    ("present", "a", Inquiry(Inquiry::Present)),
    ("allocated", "array? scalar?", Inquiry(Inquiry::Allocated)),
    ("associated", "pointer target?", Inquiry(Inquiry::Associated)),
    ("is_contiguous", "array", Inquiry(Inquiry::IsContiguous)),
    ("null", "mold?", Null),
    ("c_loc", "x", CAddress("c_ptr")),
    ("c_funloc", "x", CAddress("c_funptr")),
    ("c_associated", "c_ptr_1 c_ptr_2?", CAssociated),
    ("sum", "array dim? mask?", Reduce(Reduction::Sum, C::Numeric)),
    ("product", "array dim? mask?", Reduce(Reduction::Product, C::Numeric)),
    ("maxval", "array dim? mask?", Reduce(Reduction::Maxval, C::Ordered)),
    ("minval", "array dim? mask?", Reduce(Reduction::Minval, C::Ordered)),
    ("iall", "array dim? mask?", Reduce(Reduction::Iall, C::Integer)),
    ("iany", "array dim? mask?", Reduce(Reduction::Iany, C::Integer)),
    ("iparity", "array dim? mask?", Reduce(Reduction::Iparity, C::Integer)),
    ("norm2", "x dim?", Reduce(Reduction::Norm2, C::Real)),
    ("all", "mask dim?", Reduce(Reduction::All, C::Logical)),
    ("any", "mask dim?", Reduce(Reduction::Any, C::Logical)),
    ("parity", "mask dim?", Reduce(Reduction::Parity, C::Logical)),
    ("count", "mask dim? kind?", Reduce(Reduction::Count, C::Logical)),
    ("maxloc", "array dim? mask? kind? back?", Reduce(Reduction::Maxloc, C::Ordered)),
    ("minloc", "array dim? mask? kind? back?", Reduce(Reduction::Minloc, C::Ordered)),
    ("findloc", "array value dim? mask? kind? back?", Reduce(Reduction::Findloc, C::Any)),
    ("dot_product", "vector_a vector_b", DotProduct),
    ("matmul", "matrix_a matrix_b", Array(ArrayFunction::Matmul)),
    ("transpose", "matrix", Array(ArrayFunction::Transpose)),
    ("spread", "source dim ncopies", Array(ArrayFunction::Spread)),
    ("reshape", "source shape pad? order?", Array(ArrayFunction::Reshape)),
    ("cshift", "array shift dim?", Array(ArrayFunction::Cshift)),
    ("eoshift", "array shift boundary? dim?", Array(ArrayFunction::Eoshift)),
    ("pack", "array mask vector?", Array(ArrayFunction::Pack)),
    ("unpack", "vector mask field", Array(ArrayFunction::Unpack)),
    ("transfer", "source mold size?", Array(ArrayFunction::Transfer)),
    ("random_number", "harvest", Subroutine(Subroutine::Service(Routine::RandomNumber))),
    ("cpu_time", "time", Subroutine(Subroutine::Service(Routine::CpuTime))),
    ("system_clock", "count? count_rate? count_max?", Subroutine(Subroutine::Service(Routine::SystemClock))),
    ("flush", "unit?", Subroutine(Subroutine::Service(Routine::Flush))),
    ("exit", "status?", Subroutine(Subroutine::Service(Routine::Exit))),
    ("abort", "?", Subroutine(Subroutine::Service(Routine::Abort))),
    ("move_alloc", "from to stat? errmsg?", Subroutine(Subroutine::MoveAlloc)),
    ("mvbits", "from frompos len to topos", Subroutine(Subroutine::Mvbits)),
    ("c_f_pointer", "cptr fptr shape?", Subroutine(Subroutine::CFPointer)),
    ("c_f_procpointer", "cptr fptr", Subroutine(Subroutine::CFPointer)),
];

/// Functions of the standard or of a host, which must not be taken for the user's external procedures.
pub(super) const HOST_FUNCTIONS: &str = "\
    access acosd acospi asind asinpi atan2d atan2pi atand atanpi besjn besyn bessel_jn bessel_yn ccotan chdir chmod \
    command_argument_count complex cosd coshape cospi cotan cotand ctime dacosd dasind datan2d datand dbesjn dbesyn \
    dcosd dcotan dcotand dsind dtand dtime erfc_scaled etime extends_type_of failed_images fdate fget fgetc fnum \
    fput fputc fstat ftell get_team getcwd getgid getpid getuid hostnm iargc ierrno image_index image_status int2 \
    int8 irand is_iostat_end is_iostat_eor isatty kill lcobound link loc long lstat malloc mclock mclock8 num_images \
    out_of_range rand ran rank reduce rename same_type_as secnds second selected_logical_kind short signal sind \
    sinpi stat stopped_images symlnk system tand tanpi team_number this_image time time8 ttynam ucobound umask \
    unlink zcotan";

pub(super) const HOST_SUBROUTINES: &str = "\
    alarm atomic_add atomic_and atomic_cas atomic_define atomic_fetch_add atomic_fetch_and atomic_fetch_or \
    atomic_fetch_xor atomic_or atomic_ref atomic_xor backtrace chdir chmod co_broadcast co_max co_min co_reduce \
    co_sum ctime date_and_time dtime etime event_query execute_command_line fdate fget fgetc \
    fput fputc free fseek fstat ftell gerror get_command get_command_argument get_environment_variable getarg getcwd \
    getenv getlog gmtime hostnm idate itime kill link lstat ltime perror random_init random_seed \
    rename second signal sleep split srand stat symlnk system tokenize ttynam umask unlink";
