//! What the specification parts of a procedure say, read from its syntax: the typed tree drops the declarations that
//! are outside the subset, and with them their uses of other variables.

use std::collections::HashSet;

use crate::ast::{self, Attribute, Declaration, ExprKind, Role, StatementKind};

#[derive(Default)]
pub struct Specifications<'a> {
    /// The names that the procedure's own declarations bring in. Any other variable of its scope is implicit.
    pub declared: HashSet<&'a str>,
    /// The names in bounds, lengths and statement functions, also in BLOCKs, interfaces and internal procedures.
    pub used: HashSet<String>,
    pub entries: Vec<&'a ast::Unsupported>,
}

impl<'a> Specifications<'a> {
    pub fn of(scope: &'a ast::Scope) -> Self {
        let mut found = Self::default();
        for statement in &scope.body {
            match &statement.kind {
                StatementKind::Declaration(declaration) => {
                    if let Declaration::Entities(list) = &**declaration {
                        found.declared.extend(list.entities.iter().map(|entity| entity.name.text.as_str()));
                    }
                }
                StatementKind::Unsupported(entry) if entry.role == Role::Entry => found.entries.push(entry),
                _ => {}
            }
        }
        found.scope(scope);
        found
    }

    fn note(&mut self) -> impl FnMut(&ast::Name) {
        |name| _ = self.used.insert(name.text.clone())
    }

    fn scope(&mut self, scope: &ast::Scope) {
        self.statement_functions(&scope.body);
        self.block(&scope.body);
        scope.procedures.iter().for_each(|procedure| self.procedure(procedure));
    }

    fn procedure(&mut self, procedure: &ast::Procedure) {
        procedure.type_spec.iter().for_each(|result| result.for_each_name(&mut self.note()));
        self.scope(&procedure.scope);
    }

    /// Takes every `f(x) = ...` before the first statement of another form for one.
    fn statement_functions(&mut self, body: &[ast::Statement]) {
        for statement in body {
            match &statement.kind {
                StatementKind::Assignment { target, value } if matches!(target.kind, ExprKind::Apply { .. }) => {
                    let mut own = Vec::new();
                    target.for_each_name(&mut |name| own.push(name.text.clone()));
                    value.for_each_name(&mut |name| {
                        self.used.extend((!own.contains(&name.text)).then(|| name.text.clone()))
                    });
                }
                StatementKind::Declaration(_) | StatementKind::Format(_) => {}
                StatementKind::Unsupported(other) if other.role != Role::Executable => {}
                _ => break,
            }
        }
    }

    fn block(&mut self, block: &[ast::Statement]) {
        for statement in block {
            if let StatementKind::Declaration(declaration) = &statement.kind {
                self.declaration(declaration);
            }
            statement.blocks().into_iter().for_each(|inner| self.block(inner));
        }
    }

    fn declaration(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::Entities(list) => self.entities(list),
            Declaration::Interface(interface) => interface.bodies.iter().for_each(|body| self.procedure(body)),
            Declaration::Implicit(rules) => {
                rules.iter().for_each(|rule| rule.type_spec.for_each_name(&mut self.note()))
            }
            // These hold only constants.
            Declaration::Use(_)
            | Declaration::Import(_)
            | Declaration::ImplicitNone { .. }
            | Declaration::Access { .. }
            | Declaration::CommonAttribute { .. }
            | Declaration::Common(_)
            | Declaration::Equivalence(_)
            | Declaration::Data(_)
            | Declaration::DerivedType(_)
            | Declaration::Enum(_)
            | Declaration::ThreadPrivate { .. } => {}
        }
    }

    fn entities(&mut self, list: &ast::Entities) {
        let note = &mut self.note();
        list.type_spec.iter().for_each(|type_spec| type_spec.for_each_name(note));
        for attribute in &list.attributes {
            if let Attribute::Dimension(shape) = attribute {
                shape.for_each_name(note);
            }
        }
        for entity in &list.entities {
            entity.shape.iter().for_each(|shape| shape.for_each_name(note));
            if let Some(ast::Length::Expr(length)) = &entity.length {
                length.for_each_name(note);
            }
        }
    }
}
