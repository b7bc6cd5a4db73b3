//! Which variables hold values that may still be read.

use fhoist_dialects::loops::{Expr, LabelId, Stmt, StmtKind, VarId, any_stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::assigned_by;

pub type Vars = FxHashSet<VarId>;

/// The variables that are live at each label, from which those at any other place follow in one backward walk.
#[derive(Clone, Debug, Default)]
pub struct Liveness {
    labels: FxHashMap<LabelId, Vars>,
}

/// The variables that a block may read before it assigns them.
pub fn exposed(block: &[Stmt]) -> Vars {
    Liveness::of(block, &Vars::default()).before(block, Vars::default())
}

pub fn add_reads(expr: &Expr, vars: &mut Vars) {
    expr.visit(&mut |part| vars.extend(part.as_var()));
}

impl Liveness {
    pub fn of(block: &[Stmt], after: &Vars) -> Self {
        let mut liveness = Self::default();
        while has_label(block) && liveness.record(block, after.clone()) {}
        liveness
    }

    /// Adds to the sets of the labels, and says whether one grew.
    fn record(&mut self, block: &[Stmt], mut live: Vars) -> bool {
        let mut grew = false;
        for stmt in block.iter().rev() {
            if let StmtKind::Label(label) = stmt.kind {
                let known = self.labels.entry(label).or_default();
                grew |= !live.is_subset(known);
                known.extend(&live);
            }
            for inner in stmt.blocks().filter(|inner| has_label(inner)) {
                grew |= self.record(inner, self.at_end_of_blocks(stmt, &live));
            }
            self.step_back(stmt, &mut live);
        }
        grew
    }

    pub fn at(&self, label: LabelId) -> Vars {
        self.labels.get(&label).cloned().unwrap_or_default()
    }

    pub fn before(&self, block: &[Stmt], mut live: Vars) -> Vars {
        block.iter().rev().for_each(|stmt| self.step_back(stmt, &mut live));
        live
    }

    /// Turns the set after a statement into the set before it.
    pub fn step_back(&self, stmt: &Stmt, live: &mut Vars) {
        match &stmt.kind {
            StmtKind::If { then, otherwise, .. } => {
                let taken = self.before(then, live.clone());
                *live = self.before(otherwise, std::mem::take(live));
                live.extend(taken);
            }
            StmtKind::Loop(inner) => live.extend(self.before(&inner.body, Vars::default())),
            StmtKind::While { head, condition, body } => {
                live.extend(self.before(body, Vars::default()));
                add_reads(condition, live);
                *live = self.before(head, std::mem::take(live));
                return;
            }
            StmtKind::Goto(label) => *live = self.at(*label),
            StmtKind::Return(_) | StmtKind::Unreachable => live.clear(),
            _ => {}
        }
        for var in assigned_by(stmt) {
            live.remove(var);
        }
        stmt.for_each_operand(&mut |operand| add_reads(operand, live));
    }

    /// What may be live at the end of the blocks inside a statement, given what is live after it.
    pub fn at_end_of_blocks(&self, stmt: &Stmt, after: &Vars) -> Vars {
        let mut live = after.clone();
        if let StmtKind::While { condition, .. } = &stmt.kind {
            add_reads(condition, &mut live);
        }
        if !matches!(stmt.kind, StmtKind::If { .. }) {
            stmt.blocks().for_each(|inner| live.extend(self.before(inner, Vars::default())));
        }
        live
    }
}

fn has_label(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt.kind, StmtKind::Label(_)))
}
