//! The typed tree: what a source file means, with every name resolved. It knows no ABI.
//!
//! - Names are ids into the tables of [`Program`]; the names that remain are lower case.
//! - Every expression has a type and a rank, conversions are explicit and constants are folded.
//! - Generics, defined operators and assignment, keyword arguments and statement functions are resolved.
//! - Arithmetic IF, computed and assigned GOTO, and EXIT from a construct that is no loop are plain jumps.
//! - What is outside the subset is marked and not dropped. A file that draws no "not supported"
//!   diagnostic defines no procedure that holds or uses such a mark.

mod class;
mod data;
mod expr;
mod intrinsic;
mod openmp;
mod procedure;
mod runtime;
mod stmt;
mod value;
mod walk;

pub use class::*;
pub use data::*;
pub use expr::*;
pub use intrinsic::*;
pub use openmp::*;
pub use procedure::*;
pub use runtime::*;
pub use stmt::*;
pub use value::*;

use crate::Span;

/// One source file, with the entities that it takes from other files' modules.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub modules: Vec<Module>,
    pub procedures: Vec<Procedure>,
    pub variables: Vec<Variable>,
    pub records: Vec<Record>,
    pub groups: Vec<StorageGroup>,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub name: String,
    /// For a submodule, the module at the root of its tree.
    pub ancestor: Option<ModuleId>,
    /// The submodule that a submodule extends, as far as the host's symbols need it.
    pub parent: Option<ModuleId>,
    /// False for a module that this file only uses.
    pub defined_here: bool,
    pub span: Span,
}

macro_rules! table_ids {
    ($($id:ident => $table:ident: $item:ty, $ids:ident;)*) => {$(
        #[doc = concat!("Indexes [`Program::", stringify!($table), "`]: `program[id]`.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for Program {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }

        impl Program {
            pub fn $ids(&self) -> impl Iterator<Item = $id> + use<> {
                (0..self.$table.len() as u32).map($id)
            }
        }
    )*};
}

table_ids! {
    ModuleId => modules: Module, module_ids;
    ProcId => procedures: Procedure, procedure_ids;
    VarId => variables: Variable, variable_ids;
    RecordId => records: Record, record_ids;
    GroupId => groups: StorageGroup, group_ids;
}
