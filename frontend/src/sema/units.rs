//! Program units, and the bodies of the procedures in them.

use std::collections::HashMap;

use super::names::{Entity, ScopeId, ScopeKind, Source};
use super::stmt::BodyState;
use super::{Analyzer, Failure};
use crate::ast;
use crate::typed::{Body, Linkage, ProcId, Storage, Type, VarId};

impl<'a> Analyzer<'a> {
    pub(super) fn unit(&mut self, unit: &'a ast::Unit) {
        // Each unit has a global scope of its own, since it cannot see the others.
        self.scope = self.new_scope(ScopeKind::Global, ScopeId::ROOT);
        match unit {
            ast::Unit::Module { name, scope } => {
                let module = self.define_module(name, scope);
                self.in_scope(module, |this| this.module_body(scope));
            }
            ast::Unit::Submodule { name, ancestor, parent, scope } => {
                self.report_unsupported(scope.header, "SUBMODULE");
                let module = self.define_submodule(name, ancestor, parent.as_ref(), scope);
                self.in_scope(module, |this| this.module_body(scope));
            }
            ast::Unit::Procedure(procedure) => {
                self.declare(&procedure.name, Source::Definition(procedure, Linkage::External));
                self.define_procedure(procedure);
            }
            ast::Unit::Program { name, scope } => self.main_program(name.as_ref(), scope),
            ast::Unit::BlockData { scope, .. } => {
                self.scope = self.new_scope(ScopeKind::Procedure, self.scope);
                self.collect(scope);
                self.specification_only(&scope.body);
            }
        }
    }

    fn module_body(&mut self, scope: &'a ast::Scope) {
        self.specification_only(&scope.body);
        scope.procedures.iter().for_each(|procedure| _ = self.define_procedure(procedure));
        // Other files reach even a private procedure through a generic.
        for symbol in self.specifics() {
            if let Ok(Entity::Procedure(specific)) = self.resolve(symbol) {
                self.program[specific].private = false;
            }
        }
    }

    fn specification_only(&mut self, body: &'a [ast::Statement]) {
        self.resolve_declarations();
        for statement in self.block(body) {
            if !matches!(statement.kind, crate::typed::StmtKind::Unsupported { .. }) {
                self.report_error(statement.span, "an executable statement must be inside a procedure");
            }
        }
    }

    fn main_program(&mut self, name: Option<&ast::Name>, scope: &'a ast::Scope) {
        let id = self.new_procedure(name.map_or("main", |name| &name.text), scope.header, Linkage::Main);
        self.scope = self.new_scope(ScopeKind::Procedure, self.scope);
        self.current_mut().owner = Some(id);
        self.collect(scope);
        self.procedure_body(id, scope);
    }

    /// Types the body of a procedure that the current scope contains.
    fn define_procedure(&mut self, procedure: &'a ast::Procedure) -> Option<ProcId> {
        if procedure.kind == ast::ProcedureKind::Separate {
            let declared = self.declare_separate(procedure);
            let id = self.check(declared)?;
            self.in_scope(self.procedure_scopes[&id], |this| this.procedure_body(id, &procedure.scope));
            return Some(id);
        }
        let symbol = self.own_symbol(&procedure.name.text)?;
        if !matches!(self[symbol].source, Source::Definition(known, _) if std::ptr::eq(known, procedure)) {
            return None;
        }
        let entity = self.resolve(symbol);
        let Entity::Procedure(id) = self.check(entity)? else { return None };
        self.in_scope(self.procedure_scopes[&id], |this| this.procedure_body(id, &procedure.scope));
        Some(id)
    }

    fn procedure_body(&mut self, id: ProcId, scope: &'a ast::Scope) {
        let outer = std::mem::replace(&mut self.body, BodyState::new(self.program[id].pure));
        if self.program[id].linkage == Linkage::Main {
            self.report_unsupported(scope.header, "main program");
        }
        self.resolve_declarations();
        self.scan_labels(&scope.body);
        let statements = self.procedure_statements(&scope.body);
        let mut internals: Vec<_> =
            scope.procedures.iter().filter_map(|internal| self.define_procedure(internal)).collect();
        if !matches!(self.program[id].linkage, Linkage::Internal { .. }) {
            internals.append(&mut self.wrappers);
        }
        let unsupported = std::mem::replace(&mut self.body, outer).unsupported;
        let variables = self.take_variables();
        self.program[id].body = Some(Body { variables, statements, internals, unsupported, end: scope.end });
    }

    /// Resolves all that the current scope declares. What is unsupported but takes no storage, such as a
    /// constant or an interface, is reported only where it is used.
    pub(super) fn resolve_declarations(&mut self) {
        for what in std::mem::take(&mut self.current_mut().unsupported) {
            self.report(Failure::Unsupported(what));
        }
        let entities: Vec<_> =
            self.current().declared.clone().into_iter().filter_map(|symbol| self.resolve(symbol).ok()).collect();
        self.lay_out_shared_storage();
        for entity in entities {
            match entity {
                Entity::Variable(variable) => self.report_unsupported_storage(variable),
                // Only the host can write the tables that describe such a type at run time.
                Entity::Record(record) if self.current().kind == ScopeKind::Module => {
                    if let Some(construct) = self.program[record].unsupported.clone() {
                        self.report_unsupported(self.program[record].span, construct);
                    }
                }
                _ => {}
            }
        }
    }

    fn report_unsupported_storage(&mut self, id: VarId) {
        let variable = &self.program[id];
        let construct = variable.declared.unsupported.as_deref().or(self.program.placed_by_host(id));
        if let Some(construct) = construct.filter(|_| variable.storage != Storage::Constant).map(str::to_owned) {
            self.report_unsupported(variable.span, construct);
        }
    }

    /// Compares calls through implicit interfaces with the definitions in the same file.
    pub(super) fn check_external_calls(&mut self) {
        let program = &self.program;
        let defined: HashMap<_, _> = (program.procedures.iter())
            .filter(|procedure| procedure.linkage == Linkage::External && procedure.body.is_some())
            .filter(|procedure| procedure.binding.is_none())
            .map(|procedure| (&procedure.name, procedure))
            .collect();
        let result_type = |result: Option<VarId>| result.map(|result| program[result].declared.ty);
        for &(callee, count, span) in &self.external_calls {
            let callee = &program[callee];
            let Some(definition) = defined.get(&callee.name) else { continue };
            let (name, expected) = (&callee.name, definition.dummies.len());
            let message = match (result_type(definition.result), result_type(callee.result)) {
                _ if count != expected => format!("`{name}` takes {expected} argument(s), but is given {count}"),
                (Some(_), None) => format!("`{name}` is a function, not a subroutine"),
                (None, Some(_)) => format!("`{name}` is a subroutine, not a function"),
                (Some(defined), Some(used)) if defined != used && defined != Type::Opaque && used.kind().is_some() => {
                    let (defined, used) = (self.type_name(defined), self.type_name(used));
                    format!("`{name}` returns {defined}, but is used as {used}")
                }
                _ => continue,
            };
            self.diagnostics.push(crate::Diagnostic::error(span, message).with_label(definition.span, "defined here"));
        }
    }
}
