//! Procedures, their variables and memory objects, and static data.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use fhoist_frontend::Span;
use serde::{Deserialize, Serialize};
use strum::EnumString;

use super::{Association, Expr, Signature, SourceScope, SourceTables, Stmt, Type};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    pub globals: Vec<Global>,
    pub procedures: Vec<Procedure>,
    #[serde(skip)]
    pub source: SourceTables,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GlobalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct VarId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LabelId(pub u32);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Global {
    pub symbol: Rc<str>,
    pub linkage: Linkage,
    pub bytes: u64,
    pub align: u32,
    pub constant: bool,
    /// The first bytes of the initial value; the rest are zero.
    pub initial: Vec<u8>,
    /// Offsets at which the initial value holds the address of a symbol.
    pub addresses: Vec<(u64, Rc<str>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Linkage {
    /// Defined in another object file.
    Imported,
    /// Imported, and null if no object file defines it.
    Optional,
    Public,
    /// Visible to the linker, but not outside a shared library.
    Hidden,
    Internal,
    Common,
    Weak,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Procedure {
    /// The name in the source.
    pub name: String,
    pub symbol: Rc<str>,
    pub linkage: Linkage,
    pub span: Span,
    pub signature: Rc<Signature>,
    /// The variables that hold the parameters on entry.
    pub parameters: Vec<VarId>,
    pub locals: Locals,
    /// Control never runs off its end.
    pub body: Vec<Stmt>,
}

/// What the ids in a procedure's body refer to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Locals {
    pub vars: Vec<Variable>,
    pub objects: Vec<Object>,
    pub labels: u32,
    /// Present if a debugger may ask.
    #[serde(skip)]
    pub source: Option<Rc<SourceScope>>,
    pub association: Association,
    /// Local arrays of inlined procedures, which hold nothing when an iteration of the loop with this counter starts.
    pub renewed: Vec<(VarId, ObjectId)>,
}

/// A value with no address.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// For people; it need not be unique.
    pub name: Rc<str>,
    pub ty: Type,
}

/// A piece of memory, as the unit of alias analysis.
///
/// Names that may share storage for another reason than `sharing` (EQUIVALENCE, ASSOCIATE, MOVE_ALLOC) are views of
/// one object. The data of an allocatable or pointer is another object than its descriptor.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Object {
    pub name: Rc<str>,
    pub storage: Storage,
    pub sharing: Sharing,
    /// Whether a callee can reach it without being passed it.
    pub visible_to_calls: bool,
    /// Whether it is unchanged for as long as the procedure runs.
    pub read_only: bool,
    /// Whether it exists for as long as the procedure runs, so that an access with no subscripts cannot trap.
    pub always_present: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Storage {
    /// Reached through an address that is computed: a dummy argument, or allocated or pointed-to data.
    Indirect,
    Stack {
        bytes: u64,
        align: u32,
    },
    /// Sized by `Reserve`, aligned to 64 bytes; on the stack when small and on the heap when large.
    Scratch,
    Global(GlobalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Sharing {
    /// It overlaps no other object, wherever either is written.
    Exclusive,
    /// It may overlap a `Pointee`, but not another `Target`.
    Target,
    /// It may overlap any `Target` or `Pointee`: what a pointer points to, and a TARGET dummy argument.
    Pointee,
}

impl Object {
    /// Memory that belongs to one call of the procedure and that nothing points to.
    pub fn private(name: impl Into<Rc<str>>, storage: Storage) -> Self {
        let always_present = matches!(storage, Storage::Stack { .. });
        let sharing = Sharing::Exclusive;
        Self { name: name.into(), storage, sharing, visible_to_calls: false, read_only: false, always_present }
    }

    /// Whether two different objects may share storage.
    pub fn may_overlap(&self, other: &Self) -> bool {
        use Sharing::{Pointee, Target};
        matches!((self.sharing, other.sharing), (Pointee, Pointee | Target) | (Target, Pointee))
    }
}

impl Locals {
    pub fn new_var(&mut self, name: impl Into<Rc<str>>, ty: impl Into<Type>) -> VarId {
        self.vars.push(Variable { name: name.into(), ty: ty.into() });
        VarId(self.vars.len() as u32 - 1)
    }

    pub fn new_object(&mut self, object: Object) -> ObjectId {
        self.objects.push(object);
        ObjectId(self.objects.len() as u32 - 1)
    }

    pub fn new_label(&mut self) -> LabelId {
        self.labels += 1;
        LabelId(self.labels - 1)
    }

    /// The value of a variable.
    pub fn read(&self, var: VarId) -> Expr {
        Expr::var(var, self[var].ty)
    }
}

macro_rules! table {
    ($owner:ty, $field:ident, $id:ty, $entry:ty) => {
        impl Index<$id> for $owner {
            type Output = $entry;
            fn index(&self, id: $id) -> &$entry {
                &self.$field[id.0 as usize]
            }
        }
        impl IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$field[id.0 as usize]
            }
        }
    };
}

table!(Module, globals, GlobalId, Global);
table!(Locals, vars, VarId, Variable);
table!(Locals, objects, ObjectId, Object);
