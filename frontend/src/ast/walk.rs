//! Ways down the syntax tree.

use super::{Block, File, If, Scope, Statement, StatementKind, Unit, Where};

impl File {
    /// Every program unit and procedure, each before those that it contains.
    pub fn scopes(&self) -> Vec<&Scope> {
        let mut scopes: Vec<_> = self.units.iter().map(Unit::scope).collect();
        let mut next = 0;
        while let Some(&scope) = scopes.get(next) {
            scopes.extend(scope.procedures.iter().map(|procedure| &procedure.scope));
            next += 1;
        }
        scopes
    }
}

impl Statement {
    /// The blocks of a construct.
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StatementKind::If(If { branches, .. }) | StatementKind::Where(Where { branches, .. }) => {
                branches.iter().map(|branch| &branch.body).collect()
            }
            StatementKind::Do(looped) => vec![&looped.body],
            StatementKind::SelectCase(select) => select.cases.iter().map(|case| &case.body).collect(),
            StatementKind::Forall(forall) => vec![&forall.body],
            StatementKind::Block { body, .. } | StatementKind::Associate { body, .. } => vec![body],
            StatementKind::OpenMp(construct) => vec![&construct.body],
            StatementKind::Unsupported(other) => other.bodies.iter().collect(),
            _ => Vec::new(),
        }
    }
}
