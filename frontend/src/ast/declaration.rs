//! Specification statements.

use super::{Argument, BinaryOperator, Expr, Name, Procedure, UnaryOperator};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Declaration {
    Use(Use),
    /// The names are empty for a bare IMPORT and for `import, all`.
    Import(Vec<Name>),
    /// `types` is false only for `implicit none (external)`.
    ImplicitNone {
        types: bool,
        externals: bool,
    },
    Implicit(Vec<ImplicitRule>),
    /// A type declaration, a PROCEDURE statement, or an attribute statement, which has no `type_spec`:
    /// `dimension a(n)`, `save x`, `external f`, `parameter (n = 1)`. A bare SAVE has no entities.
    Entities(Entities),
    /// PUBLIC or PRIVATE. With no names it sets the default.
    Access {
        access: Access,
        names: Vec<GenericName>,
    },
    /// `save /block/` or `bind(c) :: /block/`. The variables of the same statement come as `Entities`.
    CommonAttribute {
        attribute: Attribute,
        blocks: Vec<Name>,
    },
    Common(Vec<CommonBlock>),
    Equivalence(Vec<Vec<Expr>>),
    Data(Vec<DataSet>),
    DerivedType(DerivedType),
    Interface(Interface),
    /// `enum, bind(c)` with its enumerators.
    Enum(Vec<Entity>),
    /// `!$omp threadprivate`.
    ThreadPrivate {
        variables: Vec<Name>,
        blocks: Vec<Name>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub module: Name,
    pub nature: Option<ModuleNature>,
    pub only: bool,
    pub items: Vec<UseItem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleNature {
    Intrinsic,
    NonIntrinsic,
}

/// `local => name`, or just `name`.
#[derive(Clone, Debug, PartialEq)]
pub struct UseItem {
    pub local: Option<GenericName>,
    pub name: GenericName,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GenericName {
    Name(Name),
    /// `operator(+)`, `operator(.cross.)`: also stands for the unary operator of the same spelling.
    Operator(BinaryOperator, Span),
    /// `operator(.not.)`, the one operator with no binary form.
    UnaryOperator(UnaryOperator, Span),
    Assignment(Span),
    /// `read(formatted)` and the like.
    InputOutput(Span),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ImplicitRule {
    pub type_spec: TypeSpec,
    /// Inclusive ranges of lower-case letters.
    pub letters: Vec<(u8, u8)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeSpec {
    pub kind: TypeKind,
    pub span: Span,
}

/// `real*8`, `complex*16` and `byte` arrive as the kind that they mean.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    Integer(Option<Expr>),
    Real(Option<Expr>),
    Complex(Option<Expr>),
    Logical(Option<Expr>),
    DoublePrecision,
    DoubleComplex,
    Character {
        length: Option<Length>,
        kind: Option<Expr>,
    },
    Derived {
        name: Name,
        parameters: Vec<Argument>,
    },
    /// `class(name)`, or `class(*)`.
    Class(Option<Name>),
    /// `type(*)`.
    Assumed,
    /// `procedure()`, `procedure(name)` or `procedure(real)`.
    Procedure(Option<ProcedureInterface>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ProcedureInterface {
    Named(Name),
    Result(Box<TypeSpec>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    Expr(Box<Expr>),
    /// `*`.
    Assumed,
    /// `:`.
    Deferred,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entities {
    pub type_spec: Option<TypeSpec>,
    pub attributes: Vec<Attribute>,
    pub entities: Vec<Entity>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entity {
    pub name: Name,
    pub shape: Option<Shape>,
    /// Whether cobounds follow the name.
    pub coarray: bool,
    /// `name*length`.
    pub length: Option<Length>,
    pub initializer: Option<Initializer>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Initializer {
    Value(Expr),
    /// `=> target`.
    Pointer(Expr),
    /// `integer a(2) /1, 2/`.
    Data(Vec<DataValue>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Dimensions(Vec<Dimension>),
    /// `(..)`.
    AssumedRank,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    pub lower: Option<Expr>,
    pub upper: UpperBound,
}

#[derive(Clone, Debug, PartialEq)]
pub enum UpperBound {
    Expr(Expr),
    /// `*`: assumed size or implied shape.
    Star,
    /// `:` or `lower:`: assumed or deferred shape.
    Colon,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Access(Access),
    Allocatable,
    Asynchronous,
    Bind(Bind),
    Codimension,
    Contiguous,
    Dimension(Shape),
    External,
    Intent(Intent),
    Intrinsic,
    Optional,
    Parameter,
    Pointer,
    Protected,
    Save,
    Target,
    Value,
    Volatile,
    /// On a procedure component.
    NoPass,
    Pass(Option<Name>),
    /// KIND and LEN type parameters, AUTOMATIC, STATIC.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Public,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    In,
    Out,
    InOut,
}

/// `bind(c, name=...)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Bind {
    pub name: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommonBlock {
    /// Absent for blank COMMON.
    pub name: Option<Name>,
    pub members: Vec<Entity>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DataSet {
    pub objects: Vec<Expr>,
    pub values: Vec<DataValue>,
}

/// `repeat*value`.
#[derive(Clone, Debug, PartialEq)]
pub struct DataValue {
    pub repeat: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DerivedType {
    pub name: Name,
    pub access: Option<Access>,
    pub extends: Option<Name>,
    pub is_abstract: bool,
    pub bind_c: bool,
    pub sequence: bool,
    pub private_components: bool,
    /// The KIND and LEN parameters of a parameterized type.
    pub parameters: Vec<Name>,
    pub components: Vec<Entities>,
    pub private_bindings: bool,
    pub bindings: Vec<super::Binding>,
}

/// An interface block, or a GENERIC statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    pub name: Option<GenericName>,
    pub is_abstract: bool,
    pub bodies: Vec<Procedure>,
    /// From `module procedure` and `procedure` statements.
    pub procedures: Vec<Name>,
}
