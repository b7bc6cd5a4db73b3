//! What a debugger is told of the source. It has no bearing on what the code means.

use std::cell::RefCell;
use std::rc::Rc;

use fhoist_frontend::{CallSite, Span};
use rustc_hash::FxHashMap;

use super::{Expr, Module, ObjectId, Stmt, StmtKind, Storage, VarId, visit_stmts, visit_stmts_mut};

/// What belongs to no one procedure.
#[derive(Clone, Debug, Default)]
pub struct SourceTables {
    pub records: Vec<SourceRecord>,
    /// Each with the name of its Fortran module.
    pub module_variables: Vec<(Rc<str>, SourceVariable)>,
    /// By `CallSite::index`. It only grows, so it can do that while others read the module.
    pub inlined: RefCell<Vec<Inlined>>,
}

/// A call whose callee's statements now stand in the caller.
#[derive(Clone, Debug)]
pub struct Inlined {
    pub callee: Rc<str>,
    pub definition: Span,
    pub call: Span,
}

/// A procedure as the source has it.
#[derive(Clone, Debug)]
pub struct SourceScope {
    pub module: Option<Rc<str>>,
    /// The other modules whose variables it refers to.
    pub uses: Vec<Rc<str>>,
    pub result: Option<SourceType>,
    pub variables: Vec<SourceVariable>,
    /// The first executable statement.
    pub start: Span,
}

#[derive(Clone, Debug)]
pub struct SourceVariable {
    pub name: Rc<str>,
    pub span: Span,
    /// Its position among the dummies, from one.
    pub argument: Option<usize>,
    pub ty: SourceType,
    pub home: Home,
}

/// Where a value is. Offsets are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    /// One for each part of a number, each with how many statements assigned it when the procedure was built.
    Variables(Vec<(VarId, usize)>),
    /// At an offset from the address in a variable.
    Pointed(VarId, i64),
    /// In an object, with the storage that it had when the procedure was built.
    Object(ObjectId, Storage, i64),
    Static {
        symbol: Rc<str>,
        offset: i64,
        common_block: Option<Rc<str>>,
    },
    Unknown,
}

#[derive(Clone, Debug)]
pub enum SourceType {
    Number {
        class: NumberClass,
        kind: u8,
        bytes: i64,
    },
    /// If it is indirect, the entity holds only the address of its characters.
    Text {
        length: Quantity,
        is_indirect: bool,
    },
    /// An index into `SourceTables::records`.
    Record(usize),
    /// The address of a scalar, or of a procedure if there is no type.
    Pointer(Option<Box<SourceType>>),
    Array {
        element: Box<SourceType>,
        dims: Vec<SourceDim>,
        holder: Holder,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum NumberClass {
    Integer,
    Real,
    Complex,
    Logical,
}

/// What an array's entity is. A descriptor starts with the address of the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Data,
    Allocatable,
    Pointer,
}

#[derive(Clone, Debug)]
pub struct SourceDim {
    pub lower: Quantity,
    pub extent: Quantity,
    /// In bytes; unknown where the elements follow each other.
    pub stride: Quantity,
}

/// A bound, a stride or a length.
#[derive(Clone, Debug)]
pub enum Quantity {
    /// Integer arithmetic on constants and loads. A load's `offset` is from the start of the entity that is described.
    Computed(Expr),
    /// An `i64` that is kept somewhere else.
    Held(Home),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct SourceRecord {
    pub name: Rc<str>,
    pub bytes: i64,
    /// Each with its name and offset.
    pub components: Vec<(Rc<str>, i64, SourceType)>,
}

/// How many assignments each variable has.
pub fn count_assignments(block: &[Stmt]) -> FxHashMap<VarId, usize> {
    let mut counts = FxHashMap::default();
    visit_stmts(block, &mut |stmt| {
        if let StmtKind::Assign(var, _) = stmt.kind {
            *counts.entry(var).or_default() += 1;
        }
    });
    counts
}

impl Module {
    /// Marks the statements that have been inlined for a call. Those at the call's own place are the caller's.
    pub fn note_inlined(&self, stmts: &mut [Stmt], callee: &str, definition: Span, call: Span) {
        let table = &mut *self.source.inlined.borrow_mut();
        table.push(Inlined { callee: callee.into(), definition, call });
        let site = CallSite(table.len() as u32);
        // The callee may hold inlined code too, which other copies of it still refer to.
        let mut nested = FxHashMap::from_iter([(0, site)]);
        visit_stmts_mut(stmts, &mut |stmt| {
            if stmt.span != call {
                stmt.span.via = nest(stmt.span.via, table, &mut nested);
            }
        });
    }
}

/// The site for what came by `via`, and is now inlined once more. `nested` has those that are known.
fn nest(via: CallSite, table: &mut Vec<Inlined>, nested: &mut FxHashMap<u32, CallSite>) -> CallSite {
    if let Some(known) = nested.get(&via.0) {
        return *known;
    }
    let Some(mut inner) = via.index().and_then(|index| table.get(index)).cloned() else { return nested[&0] };
    inner.call.via = nest(inner.call.via, table, nested);
    table.push(inner);
    *nested.entry(via.0).or_insert(CallSite(table.len() as u32))
}
