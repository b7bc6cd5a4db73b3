//! Whether a call that stands in a nest's place can name a variable.

use std::collections::HashMap;

use super::Obstacle;
use super::call::RESERVED_NAMES;
use super::callees::is_global;
use super::landmarks::Landmarks;
use super::references::References;
use super::specifications::Specifications;
use crate::ast::{self, GenericName};
use crate::source::Sources;
use crate::typed::{Indirection, ProcId, Program, Storage, VarId};
use crate::{Analyzed, Span};

pub struct Names<'a> {
    program: &'a Program,
    sources: &'a Sources,
    /// How many variables and constants of each name a procedure and its constructs declare.
    declared: HashMap<(ProcId, &'a str), usize>,
    pub specifications: HashMap<ProcId, Specifications<'a>>,
}

/// Where a call is to stand.
pub struct Site<'s> {
    pub procedure: ProcId,
    pub landmarks: &'s Landmarks<'s>,
    pub nest: Span,
    pub references: &'s References<'s>,
}

impl<'a> Names<'a> {
    pub fn new(file: &'a Analyzed, scopes: &[(ProcId, &'a ast::Scope)]) -> Self {
        let mut declared = HashMap::new();
        for variable in &file.program.variables {
            if let Some(owner) = variable.owner {
                *declared.entry((owner, variable.name.as_str())).or_default() += 1;
            }
        }
        let specifications = scopes.iter().map(|&(id, scope)| (id, Specifications::of(scope))).collect();
        Self { program: &file.program, sources: &file.sources, declared, specifications }
    }

    /// `named` are the variables that the call names.
    pub fn check(&self, site: &Site, named: impl Iterator<Item = VarId>) -> Result<(), Obstacle> {
        let refuse = |name: &str, why: &str| Err(Obstacle::new(site.nest, format!("`{name}` {why}")));
        let variables = site.references.variables.iter().map(|reference| &self.program[reference.base].name);
        let callees = site.references.calls.iter().map(|&(callee, _)| &self.program[callee].name);
        if let Some(name) = variables.chain(callees).find(|name| RESERVED_NAMES.contains(&name.as_str())) {
            return refuse(name, "is a name that the call needs");
        }
        for id in named {
            if !self.is_visible(id, site) {
                return refuse(&self.program[id].name, "may mean something else where the nest is");
            }
            if self.may_be_left_out(id) {
                return refuse(&self.program[id].name, "is not an argument of every ENTRY");
            }
        }
        Ok(())
    }

    /// Whether the variable may owe its existence to a use in a statement.
    pub fn may_be_implicit(&self, id: VarId, procedure: ProcId) -> bool {
        let variable = &self.program[id];
        variable.owner == Some(procedure)
            && matches!(variable.storage, Storage::Local | Storage::Saved)
            && variable.declared.rank() == 0
            && variable.declared.indirection == Indirection::Direct
            && !self.specifications[&procedure].declared.contains(variable.name.as_str())
    }

    /// The nest's own text is the best proof. A macro, a statement function or a callee may use a variable without it.
    fn is_visible(&self, id: VarId, site: &Site) -> bool {
        let variable = &self.program[id];
        let is_spelled = site.references.variables.iter().any(|reference| {
            reference.base == id && site.nest.contains(reference.span) && self.spells(reference.span, id)
        });
        let in_block = site.landmarks.block_uses.iter().any(|statement| may_import(statement, &variable.name));
        if is_global(self.program, id) {
            return is_spelled && !in_block;
        }
        let is_own = variable.owner == Some(site.procedure);
        let namesakes = self.declared.get(&(site.procedure, variable.name.as_str())).copied().unwrap_or(0);
        let is_hidden = namesakes > usize::from(is_own)
            || in_block
            || (!is_own && site.landmarks.uses.iter().any(|statement| may_import(statement, &variable.name)));
        // A private copy or a temporary has no declaration of its own, and USE may have renamed its original.
        is_spelled || (!is_hidden && self.spells(variable.span, id))
    }

    /// Whether the text starts with the variable's name.
    fn spells(&self, span: Span, id: VarId) -> bool {
        let mut words = self.sources.text(span).split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        words.next().is_some_and(|word| word.eq_ignore_ascii_case(self.program[id].name.as_bytes()))
    }

    fn may_be_left_out(&self, id: VarId) -> bool {
        let variable = &self.program[id];
        let (Storage::Dummy(_), Some(owner)) = (variable.storage, variable.owner) else { return false };
        let is_listed = |entry: &&ast::Unsupported| entry.declares.iter().any(|name| name.text == variable.name);
        let in_every_entry = self.specifications.get(&owner).is_some_and(|owner| owner.entries.iter().all(is_listed));
        !(self.program[owner].dummies.contains(&id) && in_every_entry)
    }
}

fn may_import(statement: &ast::Use, name: &str) -> bool {
    let mut listed = statement.items.iter().map(|item| item.local.as_ref().unwrap_or(&item.name));
    !statement.only || listed.any(|local| matches!(local, GenericName::Name(local) if local.text == name))
}
