//! Which variables a block assigns before it reads them, once it is seen that tests repeat:
//!
//! ```text
//! if (rain > 0 .or. snow > 0) clear = …
//! if (rain > 0) … = clear
//! ```

use fhoist_dialects::loops::{Expr, Op, Scalar, Stmt, StmtKind, VarId};
use rustc_hash::FxHashMap;

use super::alias::Facts;
use super::effects::{Effects, assigned_by};
use super::liveness::{Vars, add_reads};
use super::logic::{Formula, Logic};

const MAX_EFFORT: usize = 50_000;
/// Each statement is checked against the tests that are remembered.
const MAX_TESTS: usize = 64;

/// Those of the candidates whose values on entry are never read. The block has no labels.
pub fn assigned_first(block: &[Stmt], candidates: Vars, facts: &Facts) -> Vars {
    let mut walk = Walk { logic: Logic::new(), facts, candidates, assigned: FxHashMap::default(), tests: Vec::new() };
    walk.block(block, Formula::TRUE);
    walk.candidates
}

struct Walk<'a> {
    logic: Logic,
    facts: &'a Facts,
    candidates: Vars,
    /// The condition on which each has been assigned so far.
    assigned: FxHashMap<VarId, Formula>,
    /// The tests and flags whose values have not changed since they were met.
    tests: Vec<(Expr, Formula)>,
}

impl Walk<'_> {
    /// `path` is the condition on which the block runs.
    fn block(&mut self, block: &[Stmt], path: Formula) {
        for stmt in block {
            if self.logic.effort() > MAX_EFFORT {
                self.candidates.clear();
            }
            if self.candidates.is_empty() {
                return;
            }
            self.check_reads(stmt, path);
            match &stmt.kind {
                StmtKind::If { condition, then, otherwise } => {
                    let holds = self.value(condition);
                    for (arm, taken) in [(then, holds), (otherwise, self.logic.not(holds))] {
                        let path = self.logic.and(path, taken);
                        self.block(arm, path);
                    }
                }
                StmtKind::Loop(_) | StmtKind::While { .. } => self.repeated(stmt, path),
                _ => self.simple(stmt, path),
            }
        }
    }

    fn check_reads(&mut self, stmt: &Stmt, path: Formula) {
        let mut reads = Vars::default();
        stmt.for_each_operand(&mut |operand| add_reads(operand, &mut reads));
        for var in reads {
            if self.candidates.contains(&var)
                && !self.logic.implies(path, self.assigned.get(&var).copied().unwrap_or(Formula::FALSE))
            {
                self.candidates.remove(&var);
            }
        }
    }

    /// A loop may not run, and its tests stand for those of any one iteration.
    fn repeated(&mut self, stmt: &Stmt, path: Formula) {
        let before = self.assigned.clone();
        for inner in stmt.blocks() {
            self.forget(stmt);
            self.block(inner, path);
        }
        self.forget(stmt);
        self.assigned = before;
    }

    fn simple(&mut self, stmt: &Stmt, path: Formula) {
        let flag = match &stmt.kind {
            StmtKind::Assign(var, value) if value.scalar() == Scalar::Bool => {
                let flag = self.facts.locals.read(*var);
                let (new, old) = (self.value(value), self.value(&flag));
                Some((flag, self.logic.choose(path, new, old)))
            }
            _ => None,
        };
        self.forget(stmt);
        self.tests.extend(flag);
        for var in assigned_by(stmt).iter().filter(|var| self.candidates.contains(var)) {
            let so_far = self.assigned.entry(*var).or_insert(Formula::FALSE);
            *so_far = self.logic.or(*so_far, path);
        }
    }

    fn forget(&mut self, stmt: &Stmt) {
        let effects = Effects::of_stmt(stmt);
        self.tests.retain(|(test, _)| !effects.changes(test, self.facts));
        self.tests.drain(..self.tests.len().saturating_sub(MAX_TESTS));
    }

    fn value(&mut self, condition: &Expr) -> Formula {
        if let Some(holds) = condition.as_int() {
            return if holds == 0 { Formula::FALSE } else { Formula::TRUE };
        }
        if let Some((op @ (Op::Not | Op::And | Op::Or | Op::Select), operands)) = condition.as_op() {
            let parts: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
            return match op {
                Op::Not => self.logic.not(parts[0]),
                Op::And => self.logic.and(parts[0], parts[1]),
                Op::Or => self.logic.or(parts[0], parts[1]),
                _ => self.logic.choose(parts[0], parts[1], parts[2]),
            };
        }
        self.tests.iter().find(|(test, _)| test == condition).map(|(_, known)| *known).unwrap_or_else(|| {
            let unknown = self.logic.unknown();
            self.tests.push((condition.clone(), unknown));
            unknown
        })
    }
}
