//! What the builder needs to know about the host compiler and the machine's C calling convention.

use fhoist_dialects::loops::{Dim, Expr, Parameter, Scalar};
use fhoist_frontend::typed::{Indirection, Type};

pub trait HostAbi {
    /// The symbol of an external procedure or a named COMMON block.
    fn external_symbol(&self, name: &str) -> String;

    /// `None` if the host has no symbol for entities of this kind.
    fn module_symbol(&self, entity: ModuleEntity, scope: ModuleScope, name: &str) -> Option<String>;

    fn conventions(&self) -> &Conventions;

    fn descriptors(&self) -> &dyn Descriptors;

    fn c_convention(&self) -> &dyn CConvention;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleEntity {
    Procedure,
    Variable,
    Constant,
    /// The length of a deferred-length character variable, where it is not in a descriptor.
    Length,
    /// The host's description of a derived type.
    TypeInfo,
}

#[derive(Clone, Copy, Debug)]
pub struct ModuleScope<'a> {
    pub module: &'a str,
    /// The submodules that lead from the module to the entity, outermost first.
    pub submodules: &'a [&'a str],
}

/// The points on which hosts differ, outside BIND(C).
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    /// A VALUE dummy that is optional, a record or a character is the address of the caller's copy.
    pub copies_values: bool,
    /// A function on the right of `.and.` or `.or.` is called even if the left side decides.
    pub calls_both_operands: bool,
    /// A character entity keeps its length beside its descriptor: in a hidden argument, component or variable.
    pub separate_lengths: bool,
    /// An explicit-shape result is passed by a descriptor, and may be strided.
    pub describes_array_results: bool,
    /// A record result is returned as in C, and not through an ordinary first argument.
    pub returns_records: bool,
    /// A character function also returns its buffer and length.
    pub returns_text: bool,
    /// The strides of an assumed-shape dummy count whole elements.
    pub element_strides: bool,
    /// An allocation through a pointer ends with the complement of its address.
    pub pointer_footer: bool,
    /// OpenMP runs on libomp, whose critical sections have other locks than libgomp's.
    pub uses_libomp: bool,
    /// Whose run-time library carries out input, output and STOP.
    pub library: super::Abi,
    pub alternate_return: Scalar,
    pub status: StatusCodes,
}

/// The values of STAT= and ERRMSG=.
#[derive(Clone, Copy, Debug)]
pub struct StatusCodes {
    pub already_allocated: (i64, &'static str),
    pub not_allocated: (i64, &'static str),
    pub out_of_memory: (i64, &'static str),
}

/// What decides the layout of a descriptor. Every layout opens with the address of the first element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub ty: Type,
    pub rank: u8,
    /// `Direct` stands for assumed shape.
    pub indirection: Indirection,
    /// It belongs to a dummy of a BIND(C) procedure.
    pub interoperable: bool,
    pub polymorphic: bool,
}

/// What a descriptor says.
#[derive(Clone, Debug)]
pub struct Described {
    pub base: Expr,
    pub element_bytes: Expr,
    pub dims: Vec<Dim>,
    /// A condition: every stride is a multiple of `element_bytes`.
    pub whole_strides: Expr,
    /// The address of the host's description of a derived type, or null.
    pub type_info: Expr,
}

/// Loads the field of this type at this offset.
pub type FieldReader<'a> = &'a dyn Fn(i64, Scalar) -> Expr;

pub trait Descriptors {
    fn bytes(&self, format: Format) -> i64;

    fn element_bytes(&self, format: Format, field: FieldReader) -> Expr;

    /// Dimension `index`, counted from zero, with its stride in bytes.
    fn dimension(&self, format: Format, index: u8, element_bytes: &Expr, field: FieldReader) -> Dim;

    /// Where a polymorphic descriptor has the address of its dynamic type's table.
    fn table_offset(&self, format: Format) -> i64;

    /// The offset and value of every field.
    fn fields(&self, format: Format, described: &Described) -> Vec<(i64, Expr)>;
}

/// A scalar within an aggregate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: i64,
    pub scalar: Scalar,
}

/// A C structure or a complex number.
#[derive(Clone, Debug)]
pub struct Aggregate {
    pub is_complex: bool,
    pub bytes: i64,
    /// Empty if it has more than [`Aggregate::LARGEST_IN_REGISTERS`] bytes.
    pub fields: Vec<Piece>,
}

impl Aggregate {
    pub const LARGEST_IN_REGISTERS: i64 = 32;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AggregatePassing {
    /// As scalars, which may reach to the next multiple of eight bytes, after `padding` that uses up registers.
    Pieces { padding: Vec<Scalar>, pieces: Vec<Piece> },
    /// Copied into the argument area of the stack.
    Stack,
    /// As the address of the caller's copy.
    Copy,
}

pub trait CConvention {
    fn pass(&self, aggregate: &Aggregate, earlier: &[Parameter]) -> AggregatePassing;

    /// `None` if the result goes through memory.
    fn result(&self, aggregate: &Aggregate) -> Option<Vec<Piece>>;
}
