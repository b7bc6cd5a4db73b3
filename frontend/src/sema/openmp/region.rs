//! What a block of typed statements refers to outside itself, and the renaming of those references.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::Span;
use crate::sema::{Result, error, unsupported};
use crate::typed::*;

#[derive(Default)]
pub(super) struct Region<'a> {
    /// Each variable with its first mention.
    mentioned: BTreeMap<VarId, Span>,
    declared: HashSet<VarId>,
    /// Those of the DO loops.
    pub counters: HashSet<VarId>,
    labels: HashSet<Label>,
    loops: HashSet<LoopId>,
    jumps: Vec<&'a Stmt>,
    has_unsupported: bool,
}

/// The variables that a statement brings into being for its blocks.
fn declared_by(statement: &Stmt) -> Vec<VarId> {
    match &statement.kind {
        StmtKind::Block { variables, .. } => variables.clone(),
        StmtKind::Associate { names, .. } => names.iter().map(|&(name, _)| name).collect(),
        StmtKind::Loop(looped) if let LoopControl::Concurrent { locality, .. } = &looped.control => {
            locality.locals.clone()
        }
        _ => Vec::new(),
    }
}

impl<'a> Region<'a> {
    pub(super) fn of(program: &Program, block: &'a [Stmt]) -> Self {
        let mut region = Region::default();
        block.iter().for_each(|statement| statement.walk(&mut |statement| region.statement(program, statement)));
        region
    }

    fn statement(&mut self, program: &Program, statement: &'a Stmt) {
        let declared = declared_by(statement);
        let bounds = declared.iter().flat_map(|&variable| program[variable].declared.expressions());
        for expr in statement.expressions().into_iter().chain(bounds) {
            expr.walk(&mut |part| self.mention(part.named_variables(), part.span));
        }
        self.mention(statement.named_variables(), statement.span);
        self.declared.extend(declared);
        match &statement.kind {
            StmtKind::Loop(looped) => {
                self.loops.insert(looped.id);
                if let LoopControl::Counted(range) = &looped.control {
                    self.counters.insert(range.counter);
                }
            }
            StmtKind::Runtime(runtime) => {
                self.counters.extend(runtime.counters());
                self.jumps.push(statement);
            }
            StmtKind::Unsupported { .. } => self.has_unsupported = true,
            StmtKind::Label(label) => _ = self.labels.insert(*label),
            StmtKind::Goto(_)
            | StmtKind::Exit(_)
            | StmtKind::Cycle(_)
            | StmtKind::Return(_)
            | StmtKind::Call { .. } => {
                self.jumps.push(statement);
            }
            _ => {}
        }
    }

    fn mention(&mut self, variables: Vec<&VarId>, span: Span) {
        variables.into_iter().for_each(|&variable| _ = self.mentioned.entry(variable).or_insert(span));
    }

    pub(super) fn is_free(&self, variable: VarId) -> bool {
        !self.declared.contains(&variable)
    }

    pub(super) fn free_variables(&self) -> impl Iterator<Item = (VarId, Span)> {
        self.mentioned.iter().map(|(&variable, &span)| (variable, span)).filter(|&(variable, _)| self.is_free(variable))
    }

    pub(super) fn require_closed(&self) -> Result<()> {
        let leaves = |jump: &&&Stmt| match &jump.kind {
            StmtKind::Goto(label) => !self.labels.contains(label),
            StmtKind::Exit(id) | StmtKind::Cycle(id) => !self.loops.contains(id),
            StmtKind::Call { alternate_returns, .. } => {
                alternate_returns.iter().any(|label| !self.labels.contains(label))
            }
            StmtKind::Runtime(runtime) => runtime.jumps().iter().any(|label| !self.labels.contains(label)),
            _ => true,
        };
        match self.jumps.iter().find(leaves) {
            None => Ok(()),
            // The loop that it names may be the unsupported one.
            Some(jump) if self.has_unsupported => unsupported(jump.span, "this jump in an OpenMP construct"),
            Some(jump) => error(jump.span, "this jumps out of an OpenMP construct"),
        }
    }
}

/// Makes `block` refer to the values of `copies` in place of its keys.
pub(super) fn rename(program: &mut Program, block: &mut [Stmt], copies: &HashMap<VarId, VarId>) {
    for statement in block {
        for variable in declared_by(statement) {
            program[variable].declared.expressions_mut().into_iter().for_each(|bound| bound.rename(copies));
        }
        replace(statement.named_variables_mut(), copies);
        statement.expressions_mut().into_iter().for_each(|expr| expr.rename(copies));
        statement.blocks_mut().into_iter().for_each(|nested| rename(program, nested, copies));
    }
}

impl Expr {
    pub(in crate::sema) fn rename(&mut self, copies: &HashMap<VarId, VarId>) {
        replace(self.named_variables_mut(), copies);
        self.children_mut().into_iter().for_each(|child| child.rename(copies));
    }
}

fn replace(variables: Vec<&mut VarId>, copies: &HashMap<VarId, VarId>) {
    variables.into_iter().for_each(|variable| *variable = copies.get(variable).copied().unwrap_or(*variable));
}
