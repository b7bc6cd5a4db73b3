//! Finds a name through use and host association.

use std::rc::Rc;

use super::{Attributes, Entity, ScopeId, Source, SymbolId};
use crate::ast;
use crate::sema::{Analyzer, Result, error, unsupported};

impl<'a> Analyzer<'a> {
    /// All that `name` means in `scope` itself, declared there or taken from modules.
    fn visible(&mut self, scope: ScopeId, name: &str) -> Vec<SymbolId> {
        let own = self[scope].names.get(name).copied();
        let mut found: Vec<_> = own.into_iter().chain(self[scope].generics.get(name).copied()).collect();
        let used = self.used(scope, name);
        found.extend(used.iter().filter(|&&used| own.is_none() || matches!(self[used].source, Source::Generic(_))));
        if found.is_empty() {
            found.extend(self.unlisted_symbol(scope, name));
        }
        found
    }

    pub(super) fn used(&mut self, scope: ScopeId, name: &str) -> Rc<[SymbolId]> {
        let entry = &self[scope];
        if entry.uses.is_empty() && entry.use_items.is_empty() {
            return Rc::default();
        }
        if let Some(known) = entry.use_cache.get(name) {
            return known.clone();
        }
        let mut routes = entry.use_items.get(name).cloned().unwrap_or_default();
        let whole = entry.uses.iter().map(|module| (*module, name.to_owned()));
        routes.extend(whole.filter(|route| !entry.renamed.contains(route)));
        let mut found = Vec::new();
        for symbol in routes.iter().flat_map(|(module, name)| self.exported(*module, name)) {
            if !found.contains(&symbol) {
                found.push(symbol);
            }
        }
        // A name that one module surely has cannot also be among those that another only may have.
        if found.iter().any(|&symbol| !matches!(self[symbol].source, Source::Given | Source::Generic(_))) {
            found.retain(|&symbol| !matches!(self[symbol].source, Source::Given));
        }
        let found: Rc<[SymbolId]> = found.into();
        self[scope].use_cache.insert(name.to_owned(), found.clone());
        found
    }

    pub(super) fn exported(&mut self, module: ScopeId, name: &str) -> Vec<SymbolId> {
        if self.is_private(module, name) { Vec::new() } else { self.visible(module, name) }
    }

    pub(in crate::sema) fn is_private(&self, scope: ScopeId, name: &str) -> bool {
        let scope = &self[scope];
        scope.access.get(name).map_or(scope.private_by_default, |access| *access == ast::Access::Private)
    }

    fn unlisted_symbol(&mut self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        let construct = self[scope].unlisted.as_ref().filter(|rule| name.starts_with(rule.prefix))?.construct.clone();
        let name = ast::Name { text: name.to_owned(), span: crate::Span::default() };
        let entity = unsupported(name.span, format!("`{}` of {construct}", name.text));
        Some(self.in_scope(scope, |this| this.bind(&name, entity)))
    }

    fn host_of(&self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        self[scope].parent.filter(|_| self[scope].imports.as_ref().is_none_or(|imports| imports.contains(name)))
    }

    /// The generics called `name` from the innermost scope outwards, up to the first other entity so called.
    pub(in crate::sema) fn lookup_all(&mut self, name: &ast::Name) -> Result<(Vec<SymbolId>, Option<SymbolId>)> {
        let mut generics = Vec::new();
        let mut next = Some(self.scope);
        while let Some(scope) = next {
            let (found, others): (Vec<_>, Vec<_>) = (self.visible(scope, &name.text).into_iter())
                .partition(|&symbol| matches!(self[symbol].source, Source::Generic(_)));
            let hidden = !generics.is_empty();
            generics.extend(found);
            match others[..] {
                [] => next = self.host_of(scope, &name.text),
                [only] if hidden && !matches!(self[only].source, Source::Record(_) | Source::Given) => break,
                [only] => return Ok((generics, Some(only))),
                [first, ..] if !generics.is_empty() || self.same_entity(&others) => return Ok((generics, Some(first))),
                [first, ..] if self.same_constant(&others) => return Ok((generics, Some(first))),
                _ => return error(name.span, format!("`{}` is ambiguous: more than one module has it", name.text)),
            }
        }
        Ok((generics, None))
    }

    /// Whether the symbols are declarations of one intrinsic or external procedure, or are not known at all.
    fn same_entity(&self, symbols: &[SymbolId]) -> bool {
        symbols.iter().all(|&symbol| match &self[symbol].source {
            Source::Object(attributes) => {
                let procedure = [ast::Attribute::Intrinsic, ast::Attribute::External].iter().any(|a| attributes.has(a));
                (procedure || attributes.interface.is_some()) && self[symbol].name.text == self[symbols[0]].name.text
            }
            source => matches!(source, Source::Given),
        })
    }

    /// gfortran's module files repeat the constants of intrinsic modules, and do not tell which they were.
    fn same_constant(&mut self, symbols: &[SymbolId]) -> bool {
        let mut constant = |&symbol: &SymbolId| match self[self[symbol].scope].imported.then(|| self.resolve(symbol)) {
            Some(Ok(Entity::Variable(id))) => Some((self.program[id].declared.ty, self.constants.get(&id)?.clone())),
            _ => None,
        };
        let first = constant(&symbols[0]);
        first.is_some() && symbols[1..].iter().all(|symbol| constant(symbol) == first)
    }

    /// What `name` means here; a generic only if it means nothing else.
    pub(in crate::sema) fn lookup(&mut self, name: &ast::Name) -> Result<Option<SymbolId>> {
        let (generics, other) = self.lookup_all(name)?;
        Ok(other.or(generics.first().copied()))
    }

    pub(in crate::sema) fn entity_at(&mut self, symbol: SymbolId, name: &ast::Name) -> Result<Entity<'a>> {
        self.resolve(symbol).map_err(|failure| failure.used_at(name.span))
    }

    /// What `name` means here. An unknown name becomes a variable of the enclosing unit.
    pub(in crate::sema) fn entity(&mut self, name: &ast::Name) -> Result<Entity<'a>> {
        let symbol = match self.lookup(name)? {
            Some(symbol) => symbol,
            None => self.declare_implicitly(name, Attributes::default()),
        };
        self.entity_at(symbol, name)
    }

    pub(in crate::sema) fn declare_implicitly(&mut self, name: &ast::Name, attributes: Attributes<'a>) -> SymbolId {
        self.in_scope(self.unit_scope(), |this| this.declare(name, Source::Object(Box::new(attributes))))
    }

    /// What `name` would mean if the current scope did not mention it.
    pub(in crate::sema) fn lookup_outside(&mut self, name: &ast::Name) -> Result<Option<SymbolId>> {
        if let Some(&symbol) = self.used(self.scope, &name.text).first() {
            return Ok(Some(symbol));
        }
        let host = self.host_of(self.scope, &name.text);
        host.map_or(Ok(None), |host| self.in_scope(host, |this| this.lookup(name)))
    }
}
