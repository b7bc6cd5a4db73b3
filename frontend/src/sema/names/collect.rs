//! Gathers what a scope's statements say about each name, without resolving anything.

use super::{Attributes, Role, ScopeKind, Source};
use crate::ast::{self, Attribute, BinaryOperator, Declaration, GenericName, StatementKind};
use crate::sema::stmt::flattened;
use crate::sema::{Analyzer, unsupported};
use crate::typed::{Linkage, Unsupported};

pub(in crate::sema) const ASSIGNMENT: &str = "=";

/// Operators share the table of generics with names, under their spellings.
pub(in crate::sema) fn operator_name(operator: &BinaryOperator) -> String {
    let spelling = match operator {
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Power => "**",
        BinaryOperator::Concatenate => "//",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "/=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterEqual => ">=",
        BinaryOperator::And => ".and.",
        BinaryOperator::Or => ".or.",
        BinaryOperator::Equivalent => ".eqv.",
        BinaryOperator::NotEquivalent => ".neqv.",
        BinaryOperator::Defined(name) => return format!(".{}.", name.text),
    };
    spelling.to_owned()
}

pub(in crate::sema) fn generic_name(generic: &GenericName) -> ast::Name {
    let (text, span) = match generic {
        GenericName::Name(name) => return name.clone(),
        GenericName::Operator(operator, span) => (operator_name(operator), span),
        GenericName::UnaryOperator(_, span) => (".not.".to_owned(), span),
        GenericName::Assignment(span) => (ASSIGNMENT.to_owned(), span),
        GenericName::InputOutput(span) => ("(input/output)".to_owned(), span),
    };
    ast::Name { text, span: *span }
}

impl<'a> Analyzer<'a> {
    pub(in crate::sema) fn collect(&mut self, scope: &'a ast::Scope) {
        self.collect_statements(&scope.body);
        let linkage = match (self.current().owner, self.current().module) {
            (Some(host), _) => Linkage::Internal { host },
            (None, Some(module)) => Linkage::Module(module),
            (None, None) => Linkage::External,
        };
        for procedure in scope.procedures.iter().filter(|procedure| procedure.kind != ast::ProcedureKind::Separate) {
            if procedure.prefixes.contains(&ast::Prefix::Module) {
                // The definition replaces its interface.
                self.current_mut().names.remove(&procedure.name.text);
            }
            self.declare(&procedure.name, Source::Definition(procedure, linkage));
            for entry in procedure.scope.body.iter().filter_map(entry_statement) {
                if let Some(name) = entry.declares.first() {
                    self.bind(name, unsupported(name.span, entry.construct));
                }
            }
        }
        if self.current().kind == ScopeKind::Module && !self.current().imported {
            scope.body.iter().flat_map(listed_names).for_each(|name| self.declare_unless_known(name));
        }
    }

    /// A module's procedures and its users share even a variable that it only lists.
    fn declare_unless_known(&mut self, name: &ast::Name) {
        if matches!(self.lookup(name), Ok(None)) && self.has_implicit_type(name) {
            self.amend(name, |_| {});
        }
    }

    pub(in crate::sema) fn collect_statements(&mut self, statements: &'a [ast::Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Declaration(declaration) => self.collect_declaration(declaration),
                StatementKind::Unsupported(refused) if refused.role != ast::Role::Executable => {
                    self.collect_unsupported(refused);
                }
                _ => {}
            }
        }
    }

    fn collect_unsupported(&mut self, statement: &'a ast::Unsupported) {
        let what = Unsupported { construct: statement.construct.to_owned(), span: statement.header };
        self.current_mut().unsupported.push(what);
        for (position, name) in statement.declares.iter().enumerate() {
            if statement.role == ast::Role::Entry && position > 0 {
                self.amend(name, |attributes| attributes.role = Role::Dummy);
            } else {
                self.amend(name, |attributes| attributes.unsupported = Some(statement.construct));
            }
        }
    }

    /// Changes what is known of an object, and declares it if it is new.
    pub(in crate::sema) fn amend(&mut self, name: &ast::Name, change: impl FnOnce(&mut Attributes<'a>)) {
        let known = self.own_symbol(&name.text);
        let symbol = known.unwrap_or_else(|| self.declare(name, Source::Object(Box::default())));
        match &mut self[symbol].source {
            Source::Object(attributes) => change(attributes),
            _ => self.report_redeclared(name, self[symbol].name.span),
        }
    }

    fn collect_declaration(&mut self, declaration: &'a Declaration) {
        match declaration {
            Declaration::Use(statement) => self.use_module(statement),
            Declaration::Import(names) if names.is_empty() => self.current_mut().imports = None,
            Declaration::Import(names) => {
                if let Some(imports) = &mut self.current_mut().imports {
                    imports.extend(names.iter().map(|name| name.text.clone()));
                }
            }
            Declaration::ImplicitNone { types, .. } => self.current_mut().implicit_none |= types,
            Declaration::Implicit(rules) => self.current_mut().implicit_rules.extend(rules),
            Declaration::Entities(entities) => self.collect_entities(entities),
            Declaration::Access { access, names } if names.is_empty() => {
                self.current_mut().private_by_default = *access == ast::Access::Private;
            }
            Declaration::Access { access, names } => {
                self.current_mut().access.extend(names.iter().map(|name| (generic_name(name).text, *access)));
            }
            Declaration::CommonAttribute { attribute: Attribute::Bind(bind), blocks } => {
                self.current_mut().common_bindings.extend(blocks.iter().map(|block| (block.text.as_str(), bind)));
            }
            Declaration::CommonAttribute { .. } | Declaration::Data(_) => {}
            Declaration::Common(blocks) => blocks.iter().for_each(|block| self.collect_common(block)),
            Declaration::Equivalence(sets) => self.collect_equivalences(sets),
            Declaration::DerivedType(definition) => {
                self.declare(&definition.name, Source::Record(definition));
                self.set_access(&definition.name, definition.access);
            }
            Declaration::Interface(interface) => self.collect_interface(interface),
            Declaration::Enum(enumerators) => {
                enumerators.iter().fold(None, |previous, enumerator| {
                    let value = enumerator.initializer.as_ref();
                    Some(self.declare(&enumerator.name, Source::Enumerator { value, previous }))
                });
            }
            Declaration::ThreadPrivate { variables, blocks } => self.collect_thread_private(variables, blocks),
        }
    }

    fn set_access(&mut self, name: &ast::Name, access: Option<ast::Access>) {
        self.current_mut().access.extend(access.map(|access| (name.text.clone(), access)));
    }

    fn collect_entities(&mut self, declaration: &'a ast::Entities) {
        self.current_mut().save_all |= declaration.entities.is_empty() && declaration.attributes == [Attribute::Save];
        let access = declaration.attributes.iter().find_map(|attribute| match attribute {
            Attribute::Access(access) => Some(*access),
            _ => None,
        });
        for entity in &declaration.entities {
            let mut typed_twice = None;
            self.amend(&entity.name, |attributes| {
                typed_twice = attributes.type_spec.filter(|_| declaration.type_spec.is_some());
                attributes.merge(declaration, entity);
            });
            if let Some(earlier) = typed_twice {
                self.report_redeclared(&entity.name, earlier.span);
            }
            if let Some(symbol) = self.own_symbol(&entity.name.text).filter(|_| declaration.type_spec.is_some()) {
                self[symbol].name.span = entity.name.span;
            }
            self.set_access(&entity.name, access);
        }
    }

    fn collect_common(&mut self, block: &'a ast::CommonBlock) {
        self.current_mut().commons.push(block);
        for member in &block.members {
            self.amend(&member.name, |attributes| {
                attributes.in_common = true;
                attributes.shape = member.shape.as_ref().or(attributes.shape);
            });
        }
    }

    fn collect_equivalences(&mut self, sets: &'a [Vec<ast::Expr>]) {
        self.current_mut().equivalences.extend(sets.iter().map(Vec::as_slice));
        for mut object in sets.iter().flatten() {
            while let ast::ExprKind::Apply { base, .. } = &object.kind {
                object = base;
            }
            if let ast::ExprKind::Name(name) = &object.kind {
                self.amend(name, |_| {});
            }
        }
    }

    fn collect_thread_private(&mut self, variables: &'a [ast::Name], blocks: &'a [ast::Name]) {
        let is_named = |block: &&&ast::CommonBlock| {
            block.name.as_ref().is_some_and(|name| blocks.iter().any(|named| named.text == name.text))
        };
        let members = self.current().commons.iter().filter(is_named).flat_map(|block| &block.members);
        for name in members.map(|member| &member.name).chain(variables).collect::<Vec<_>>() {
            self.amend(name, |attributes| attributes.thread_private = true);
        }
    }

    fn collect_interface(&mut self, interface: &'a ast::Interface) {
        for body in &interface.bodies {
            self.amend(&body.name, |attributes| attributes.interface = Some((body, interface.is_abstract)));
        }
        let Some(name) = interface.name.as_ref().map(generic_name) else { return };
        let known = self.current().generics.get(&name.text).copied();
        let symbol = known.unwrap_or_else(|| self.new_symbol(&name, Source::Generic(Vec::new())));
        self.current_mut().generics.insert(name.text, symbol);
        if let Source::Generic(specifics) = &mut self[symbol].source {
            specifics.extend(interface.bodies.iter().map(|body| &body.name).chain(&interface.procedures));
        }
    }

    /// Declares the dummies and the result of `procedure`, then the rest of its scope.
    pub(in crate::sema) fn collect_procedure(&mut self, procedure: &'a ast::Procedure) {
        let sees_host = self.current().imported || procedure.prefixes.contains(&ast::Prefix::Module);
        if self.current().kind == ScopeKind::Interface && !sees_host {
            self.current_mut().imports = Some(Default::default());
        }
        for dummy in &procedure.dummies {
            if let ast::Dummy::Name(name) = dummy {
                self.declare(name, Source::Object(Box::new(Attributes { role: Role::Dummy, ..Default::default() })));
            }
        }
        if procedure.kind == ast::ProcedureKind::Function {
            let type_spec = procedure.type_spec.as_ref();
            let result = Attributes { role: Role::Result, type_spec, ..Default::default() };
            self.declare(procedure.result.as_ref().unwrap_or(&procedure.name), Source::Object(Box::new(result)));
        }
        self.collect(&procedure.scope);
        self.collect_called_dummies(procedure);
    }

    /// CALL alone makes a dummy a procedure, even under IMPLICIT NONE.
    fn collect_called_dummies(&mut self, procedure: &'a ast::Procedure) {
        let is_bare_dummy = |this: &Self, name: &ast::Name| {
            this.own_symbol(&name.text).is_some_and(|symbol| {
                let Source::Object(said) = &this[symbol].source else { return false };
                said.role == Role::Dummy && said.type_spec.is_none()
            })
        };
        for (statement, _) in flattened(&procedure.scope.body) {
            if let StatementKind::Call { procedure: ast::Expr { kind: ast::ExprKind::Name(name), .. }, .. } =
                &statement.kind
                && is_bare_dummy(self, name)
            {
                self.amend(name, |said| said.list.extend((!said.is_procedure()).then_some(&Attribute::External)));
            }
        }
    }
}

/// The names that a PUBLIC, PRIVATE or NAMELIST statement lists.
fn listed_names(statement: &ast::Statement) -> Vec<&ast::Name> {
    match &statement.kind {
        StatementKind::Declaration(declaration) => match &**declaration {
            Declaration::Access { names, .. } => names
                .iter()
                .filter_map(|name| if let GenericName::Name(name) = name { Some(name) } else { None })
                .collect(),
            _ => Vec::new(),
        },
        StatementKind::Unsupported(list) if !list.declares.is_empty() => list.mentions.iter().collect(),
        _ => Vec::new(),
    }
}

fn entry_statement(statement: &ast::Statement) -> Option<&ast::Unsupported> {
    match &statement.kind {
        StatementKind::Unsupported(entry) if entry.role == ast::Role::Entry => Some(entry),
        _ => None,
    }
}
