//! Types, variables, derived types and shared storage.

use super::{Expr, GroupId, ModuleId, ProcId, Program, RecordId, Value, VarId};
use crate::Span;

/// Kinds count bytes: 1, 2, 4 or 8 for integers and logicals, 4 or 8 for reals and for each part of a complex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Integer(u8),
    Real(u8),
    Complex(u8),
    Logical(u8),
    /// Default characters. The length belongs to the entity: see [`Declared::length`].
    Character,
    Record(RecordId),
    /// A dummy procedure, a procedure pointer or a procedure named as a value, with its interface.
    Procedure(ProcId),
    /// A type outside the subset. No expression has it.
    Opaque,
}

impl Type {
    pub fn kind(self) -> Option<u8> {
        match self {
            Type::Integer(kind) | Type::Real(kind) | Type::Complex(kind) | Type::Logical(kind) => Some(kind),
            Type::Character => Some(1),
            Type::Record(_) | Type::Procedure(_) | Type::Opaque => None,
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Type::Integer(_) | Type::Real(_) | Type::Complex(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    /// An integer of any kind. A constant is never negative; another value may be, and then counts as zero.
    Explicit(Expr),
    /// `*`, or that of an associate name's selector.
    Assumed,
    /// `:`
    Deferred,
}

/// Integers of any kind. In a variable they are evaluated once, on entry to its scope.
#[derive(Clone, Debug, PartialEq)]
pub struct Bounds {
    pub lower: Expr,
    pub upper: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar,
    Explicit(Vec<Bounds>),
    AssumedSize {
        leading: Vec<Bounds>,
        last_lower: Expr,
    },
    /// Holds the lower bounds.
    Assumed(Vec<Expr>),
    /// An allocatable, a pointer or an associate name of this rank.
    Deferred(u8),
}

impl Shape {
    pub fn rank(&self) -> u8 {
        match self {
            Shape::Scalar => 0,
            Shape::Explicit(bounds) => bounds.len() as u8,
            Shape::AssumedSize { leading, .. } => leading.len() as u8 + 1,
            Shape::Assumed(lower) => lower.len() as u8,
            Shape::Deferred(rank) => *rank,
        }
    }

    /// The lower and upper bound of each dimension, if all are constants. A scalar has none.
    pub fn constant_bounds(&self) -> Option<Vec<(i64, i64)>> {
        match self {
            Shape::Scalar => Some(Vec::new()),
            Shape::Explicit(bounds) => {
                bounds.iter().map(|bounds| Some((bounds.lower.as_integer()?, bounds.upper.as_integer()?))).collect()
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indirection {
    Direct,
    Allocatable,
    Pointer,
}

/// What variables and components have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub ty: Type,
    /// Present exactly for characters.
    pub length: Option<Length>,
    pub shape: Shape,
    pub indirection: Indirection,
    /// The CONTIGUOUS attribute.
    pub contiguous: bool,
    /// CLASS: `ty` is only the declared type, which the dynamic type opens with.
    pub polymorphic: bool,
    /// Names what keeps the entity's storage out of the subset, such as CLASS or a derived type with such
    /// a component. Unless `ty` is opaque, references to its ordinary components are still typed.
    pub unsupported: Option<String>,
}

impl Declared {
    pub fn scalar(ty: Type) -> Self {
        let (shape, indirection) = (Shape::Scalar, Indirection::Direct);
        Declared { ty, length: None, shape, indirection, contiguous: false, polymorphic: false, unsupported: None }
    }

    pub fn rank(&self) -> u8 {
        self.shape.rank()
    }

    pub fn constant_length(&self) -> Option<i64> {
        match &self.length {
            Some(Length::Explicit(length)) => length.as_integer(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Intent {
    #[default]
    Unspecified,
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dummy {
    pub intent: Intent,
    pub optional: bool,
    pub value: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Lives while its procedure or construct runs. Its bounds and length need not be constant.
    Local,
    Dummy(Dummy),
    Result,
    /// A local with SAVE, stated or implied.
    Saved,
    Module(ModuleId),
    /// In COMMON or EQUIVALENCE, `offset` bytes into the group.
    Group {
        group: GroupId,
        offset: u64,
    },
    /// A named constant. Uses of the whole of a scalar of intrinsic type are folded away. `initial` holds its
    /// value, so each object file can keep a read-only copy of its own.
    Constant,
    /// Another name for the selector of an ASSOCIATE.
    Associate,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub declared: Declared,
    pub storage: Storage,
    /// The procedure that declares it, in its own scope or in a construct.
    pub owner: Option<ProcId>,
    /// The module that declares it in its own scope.
    pub module: Option<ModuleId>,
    /// From an initializer or DATA. Runs are sorted and disjoint. Whatever they leave out takes its
    /// type's default initialization, if any.
    pub initial: Vec<InitialRun>,
    /// The BIND(C) label of a module variable.
    pub binding: Option<String>,
    pub target: bool,
    /// PRIVATE in its module.
    pub private: bool,
    /// For a member of a group, see [`StorageGroup::thread_private`].
    pub thread_private: bool,
    /// An internal procedure of `owner` refers to it, in a statement or a declaration, or a
    /// specification outside the subset does, such as NAMELIST.
    pub captured: bool,
}

/// `count` elements with one scalar value, from position `first` (0-based, in array element order).
#[derive(Clone, Debug, PartialEq)]
pub struct InitialRun {
    pub first: u64,
    pub count: u64,
    pub value: Value,
}

/// A derived type. `c_ptr` and `c_funptr` are BIND(C) records with one `integer(8)`, the address.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub span: Span,
    pub module: Option<ModuleId>,
    /// The procedure that declares it, if one does.
    pub owner: Option<ProcId>,
    /// Bounds and lengths are constant or deferred.
    pub components: Vec<Component>,
    /// The type extends that of its first component.
    pub extends: bool,
    pub bind_c: bool,
    pub sequence: bool,
    /// It, its parent or a type that it holds binds procedures, which may define its operators and assignment.
    pub has_bindings: bool,
    pub bindings: Vec<super::Binding>,
    pub is_abstract: bool,
    /// The bindings that are called through polymorphic objects of this declared type.
    pub dispatched: std::collections::BTreeSet<String>,
    /// The fields of gfortran's table for the type, if a module file gives them.
    pub table_fields: Option<Vec<String>>,
    /// Only the host knows where its components lie.
    pub opaque: bool,
    /// Names what keeps whole objects of the type out of the subset.
    pub unsupported: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Component {
    pub name: String,
    pub declared: Declared,
    /// A scalar here fills the whole of an array. Without it, a component that is a record still takes
    /// the defaults of its own type.
    pub default: Option<Value>,
}

/// Bytes that several variables share. Members are the variables whose `storage` names the group,
/// and their `initial` values together initialize it.
#[derive(Clone, Debug)]
pub struct StorageGroup {
    pub kind: GroupKind,
    pub size: u64,
    pub alignment: u64,
    pub thread_private: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GroupKind {
    /// One group per block and file, as large as its largest declaration. Blank COMMON has an empty name.
    Common { name: String, binding: Option<String> },
    /// Equivalenced locals of one procedure.
    Local { owner: ProcId, saved: bool },
    /// Equivalenced variables of a module, which each host names in a way of its own.
    Module,
}

impl Program {
    pub fn is_thread_private(&self, id: VarId) -> bool {
        self[id].thread_private
            || matches!(self[id].storage, Storage::Group { group, .. } if self[group].thread_private)
    }

    /// Names what leaves the address of a variable known to the host alone. References to it are still typed.
    pub fn placed_by_host(&self, id: VarId) -> Option<&'static str> {
        match self[id].storage {
            _ if self.is_thread_private(id) => Some("THREADPRIVATE variable"),
            Storage::Group { group, .. } if self[group].kind == GroupKind::Module => {
                Some("EQUIVALENCE among module variables")
            }
            _ => None,
        }
    }
}

impl Record {
    /// `c_ptr` or `c_funptr`, whose component has no name in the user's code.
    pub fn is_c_address(&self) -> bool {
        self.bind_c && ["c_ptr", "c_funptr"].contains(&self.name.trim_start_matches("__builtin_"))
    }
}
