//! Type extension and type-bound procedures.

use super::{Designator, Expr, ProcId, Program, RecordId, Type};

/// A specific binding that a type itself declares.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: String,
    /// Known only if some [`Dispatch`] may lead to it.
    pub procedure: Option<ProcId>,
}

/// A call whose target depends on the dynamic type of a scalar.
#[derive(Clone, Debug, PartialEq)]
pub struct Dispatch {
    /// It has no side effects, and is repeated among the arguments unless the binding is NOPASS.
    pub object: Designator,
    pub declared_type: RecordId,
    pub binding: String,
}

impl Program {
    pub fn parent_type(&self, id: RecordId) -> Option<RecordId> {
        match self[id].components.first()?.declared.ty {
            Type::Record(parent) if self[id].extends => Some(parent),
            _ => None,
        }
    }

    /// The type, its parent, and so on.
    pub fn lineage(&self, id: RecordId) -> impl Iterator<Item = RecordId> {
        std::iter::successors(Some(id), |&id| self.parent_type(id)).take(self.records.len())
    }

    /// A type counts as an extension of itself.
    pub fn is_extension(&self, ty: Type, of: Type) -> bool {
        matches!((ty, of), (Type::Record(ty), Type::Record(of)) if self.lineage(ty).any(|id| id == of))
    }

    /// What a binding stands for in objects of exactly this type, if that is known.
    pub fn bound_procedure(&self, id: RecordId, name: &str) -> Option<ProcId> {
        self.lineage(id).find_map(|id| self[id].bindings.iter().find(|binding| binding.name == name))?.procedure
    }

    /// The targets that this file knows of. Types that it cannot see may have others.
    pub fn likely_targets(&self, dispatch: &Dispatch) -> Vec<ProcId> {
        let declared = Type::Record(dispatch.declared_type);
        let extensions = self.record_ids().filter(|&id| self.is_extension(Type::Record(id), declared));
        let concrete = extensions.filter(|&id| !self[id].is_abstract);
        let mut targets: Vec<_> = concrete.filter_map(|id| self.bound_procedure(id, &dispatch.binding)).collect();
        targets.sort();
        targets.dedup();
        targets
    }
}

impl Expr {
    /// Whether its dynamic type may differ from `ty`. Only a designator's can.
    pub fn is_polymorphic(&self, program: &Program) -> bool {
        let last = self.as_designator().and_then(|designator| designator.entities(program).pop());
        last.is_some_and(|(declared, _)| declared.polymorphic)
    }
}
