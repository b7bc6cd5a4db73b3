//! Whether a call that stands in a procedure can name a variable.

use std::collections::HashMap;

use super::Obstacle;
use super::callees::is_global;
use super::landmarks::Landmarks;
use super::references::Reference;
use crate::ast::{self, GenericName};
use crate::typed::{ProcId, Program, Storage, VarId};

pub struct Names<'a> {
    program: &'a Program,
    /// How many variables and constants of each name a procedure and its constructs declare.
    declared: HashMap<(ProcId, &'a str), usize>,
}

impl<'a> Names<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut declared = HashMap::new();
        for variable in &program.variables {
            if let Some(owner) = variable.owner {
                *declared.entry((owner, variable.name.as_str())).or_default() += 1;
            }
        }
        Self { program, declared }
    }

    pub fn check(&self, reference: &Reference, procedure: ProcId, landmarks: &Landmarks) -> Result<(), Obstacle> {
        let id = reference.base;
        let why = if reference.by_callee && !is_global(self.program, id) && self.is_hidden(id, procedure, landmarks) {
            "may mean something else where the nest is"
        } else if self.may_be_left_out(id, procedure, &landmarks.entries) {
            "is not an argument of every ENTRY"
        } else {
            return Ok(());
        };
        Err(Obstacle::new(reference.span, format!("`{}` {why}", self.program[id].name)))
    }

    fn is_hidden(&self, id: VarId, procedure: ProcId, landmarks: &Landmarks) -> bool {
        let variable = &self.program[id];
        let is_own = variable.owner == Some(procedure);
        let namesakes = self.declared.get(&(procedure, variable.name.as_str())).copied().unwrap_or(0);
        let mut uses = landmarks.block_uses.iter().chain(landmarks.uses.iter().filter(|_| !is_own));
        namesakes > usize::from(is_own) || uses.any(|statement| may_import(statement, &variable.name))
    }

    fn may_be_left_out(&self, id: VarId, procedure: ProcId, entries: &[&ast::Unsupported]) -> bool {
        let variable = &self.program[id];
        let is_listed = |entry: &&ast::Unsupported| entry.declares.iter().any(|name| name.text == variable.name);
        matches!(variable.storage, Storage::Dummy(_))
            && variable.owner.is_some_and(|owner| {
                !self.program[owner].dummies.contains(&id) || (owner == procedure && !entries.iter().all(is_listed))
            })
    }
}

fn may_import(statement: &ast::Use, name: &str) -> bool {
    let mut listed = statement.items.iter().map(|item| item.local.as_ref().unwrap_or(&item.name));
    !statement.only || listed.any(|local| matches!(local, GenericName::Name(local) if local.text == name))
}
