//! Finds what the bindings of a derived type stand for. Their procedures are resolved only when they are called.

use crate::Span;
use crate::ast::{self, Access, Binding, SpecificBinding};
use crate::sema::names::{ASSIGNMENT, Entity, generic_name};
use crate::sema::{Analyzer, Result, error, unsupported};
use crate::typed::{self, Expr, ExprKind, Indirection, ProcId, RecordId, Type};

pub(super) fn specifics(definition: &ast::DerivedType) -> impl Iterator<Item = &SpecificBinding> {
    definition.bindings.iter().filter_map(|binding| match binding {
        Binding::Specific(specific) => Some(specific),
        Binding::Generic { .. } | Binding::Final(_) => None,
    })
}

fn generic_members<'d>(definition: &'d ast::DerivedType, generic: &str) -> Vec<&'d ast::Name> {
    let members = |binding: &'d Binding| match binding {
        Binding::Generic { name, specifics } if generic_name(name).text == generic => &specifics[..],
        _ => &[],
    };
    definition.bindings.iter().flat_map(members).collect()
}

pub(super) fn unresolved_bindings(definition: &ast::DerivedType) -> Vec<typed::Binding> {
    specifics(definition).map(|specific| typed::Binding { name: specific.name.text.clone(), procedure: None }).collect()
}

impl<'a> Analyzer<'a> {
    /// The nearest binding of this name, with the type that declares it.
    pub(in crate::sema) fn specific_binding(
        &self,
        id: RecordId,
        name: &str,
    ) -> Option<(RecordId, &'a SpecificBinding)> {
        let own = |id| Some((id, specifics(self.definition_of(id)).find(|binding| binding.name.text == name)?));
        self.program.lineage(id).find_map(own)
    }

    /// The names of the specific bindings that a generic stands for.
    pub(in crate::sema) fn generic_binding(&self, id: RecordId, generic: &str) -> Vec<&'a ast::Name> {
        self.program.lineage(id).flat_map(|id| generic_members(self.definition_of(id), generic)).collect()
    }

    /// A binding does not override one that is private to another module. The hosts disagree on what it then does.
    pub(in crate::sema) fn require_plain_overriding(&self, id: RecordId, span: Span) -> Result<()> {
        for child in self.program.lineage(id) {
            let Some(parent) = self.program.parent_type(child) else { break };
            for binding in specifics(self.definition_of(child)) {
                let Some((owner, hidden)) = self.specific_binding(parent, &binding.name.text) else { continue };
                let by_default = self.definition_of(owner).private_bindings;
                let is_private = hidden.access.map_or(by_default, |access| access == Access::Private);
                if is_private && !hidden.is_deferred && self.program[owner].module != self.program[child].module {
                    return unsupported(span, "a binding with the name of a private one of another module");
                }
            }
        }
        Ok(())
    }

    /// The procedure or the interface that a binding of the type `owner` names.
    pub(in crate::sema) fn bound_procedure(&mut self, owner: RecordId, binding: &SpecificBinding) -> Result<ProcId> {
        let name = &binding.procedure;
        self.in_scope(self.scope_of(owner), |this| {
            let found = this.lookup_all(name)?.1.map(|symbol| this.entity_at(symbol, name)).transpose()?;
            match found {
                Some(Entity::Procedure(id)) => Ok(id),
                _ => error(name.span, format!("there is no procedure `{}`", name.text)).map_err(|why| this.settle(why)),
            }
        })
    }

    /// Whether intrinsic assignment of the type may call a type-bound assignment for one of its components.
    pub(in crate::sema) fn assigns_components_by_call(&self, id: RecordId) -> bool {
        let (mut pending, mut seen) = (vec![id], std::collections::HashSet::new());
        while let Some(outer) = pending.pop() {
            for declared in self.program[outer].components.iter().map(|component| &component.declared) {
                let Type::Record(held) = declared.ty else { continue };
                if declared.indirection != Indirection::Pointer && seen.insert(held) {
                    pending.push(held);
                }
            }
        }
        seen.into_iter().any(|held| !self.generic_binding(held, ASSIGNMENT).is_empty())
    }

    /// Gives each binding that a dispatch names its procedure, in every type that the file can see.
    pub(in crate::sema) fn resolve_dispatches(&mut self) {
        if self.program.records.iter().any(|record| !record.dispatched.is_empty()) {
            self.extension_types().into_iter().for_each(|symbol| _ = self.resolve(symbol));
        }
        for id in self.program.record_ids() {
            let names: Vec<_> = self.program.lineage(id).flat_map(|id| self.program[id].dispatched.clone()).collect();
            if self.require_plain_overriding(id, Span::default()).is_ok() {
                names.iter().for_each(|name| self.resolve_binding(id, name));
            }
        }
    }

    fn resolve_binding(&mut self, id: RecordId, name: &str) {
        let Some((owner, binding)) = self.specific_binding(id, name).filter(|(_, found)| !found.is_deferred) else {
            return;
        };
        let is_callable = |this: &Self, procedure: ProcId| {
            let typed::Procedure { dummies, result, .. } = &this.program[procedure];
            let is_known = |declared: &typed::Declared| declared.ty != Type::Opaque && declared.unsupported.is_none();
            dummies.iter().chain(result).all(|&variable| is_known(&this.program[variable].declared))
        };
        let procedure = self.bound_procedure(owner, binding).ok().filter(|&procedure| is_callable(self, procedure));
        let typed = self.program[owner].bindings.iter_mut().find(|typed| typed.name == name);
        typed.expect("every specific binding is listed").procedure = procedure;
    }

    pub(in crate::sema) fn procedure_value(id: ProcId, span: Span) -> Expr {
        Expr { kind: ExprKind::Procedure(id), ty: Type::Procedure(id), rank: 0, span }
    }
}
