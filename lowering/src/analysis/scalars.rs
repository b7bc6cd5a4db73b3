//! What becomes of the variables that a loop assigns, from one iteration to the next.

use fhoist_dialects::loops::{Comparison, Expr, Loop, Op, Reduction, Stmt, StmtKind, VarId, visit_stmts};

use super::effects::assigned_in;
use super::liveness::{Vars, exposed};
use super::obstacle::Obstacle;
use super::shape::{count_reads, loops_in};
use crate::Floats;

/// Each list is sorted, and leaves out the counters of inner loops.
#[derive(Debug, Default)]
pub struct Scalars {
    /// Each iteration assigns them before it reads them, and nothing reads them afterwards.
    pub private: Vec<VarId>,
    /// The same, but they are read after the loop.
    pub last: Vec<VarId>,
    /// An iteration may read what an earlier one assigned.
    pub carried: Vec<VarId>,
}

impl Scalars {
    pub fn of(outer: &Loop, live_after: &Vars) -> Self {
        let mut assigned = assigned_in(&outer.body);
        for inner in loops_in(&outer.body) {
            assigned.remove(&inner.counter);
        }
        let mut assigned = Vec::from_iter(assigned);
        assigned.sort();
        let exposed = exposed(&outer.body);
        let (carried, rest): (Vec<_>, Vec<_>) = assigned.into_iter().partition(|var| exposed.contains(var));
        let (last, private) = rest.into_iter().partition(|var| live_after.contains(var));
        Self { private, last, carried }
    }

    /// Checks that the variables let iterations run in any order.
    pub fn allow_reordering(&self, body: &[Stmt], floats: Floats) -> Result<(), Obstacle> {
        if let Some(var) = self.last.first() {
            return Err(Obstacle::LiveAfter(*var));
        }
        self.carried.iter().try_for_each(|&var| match Accumulation::of(var, body) {
            Some(accumulation) if accumulation.is_order_free(floats) => Ok(()),
            Some(_) => Err(Obstacle::Ordered(var)),
            None => Err(Obstacle::Carried(var)),
        })
    }
}

/// A variable that is only ever combined with other values by one operation, as in `s = s + x`.
#[derive(Debug)]
pub struct Accumulation {
    pub reduction: Reduction,
    /// The right sides of its assignments.
    pub updates: Vec<Expr>,
}

impl Accumulation {
    pub fn of(var: VarId, body: &[Stmt]) -> Option<Self> {
        let updates = assignments(var, body);
        let reduction = reduction_of(updates.first()?.as_op()?.0)?;
        let is_accumulation =
            updates.iter().all(|update| accumulates(update, var, reduction)) && count_reads(body, var) == updates.len();
        is_accumulation.then_some(Self { reduction, updates })
    }

    /// Whether it is a sum or a product of reals.
    pub fn rounds(&self) -> bool {
        self.updates[0].scalar().is_real() && matches!(self.reduction, Reduction::Add | Reduction::Mul)
    }

    /// Whether the result is the same in any order, or may differ.
    pub fn is_order_free(&self, floats: Floats) -> bool {
        // Among absolute values no two zeros differ, and a NaN on the left of `Max` or `Min` never wins.
        let takes_absolute = |update: &Expr| matches!(update.as_op(), Some((Op::Max | Op::Min, [new, old])) if old.as_var().is_some() && is_absolute(new));
        !self.updates[0].scalar().is_real() || floats.reorder || self.updates.iter().all(takes_absolute)
    }
}

/// Whether the value is never a negative zero.
fn is_absolute(value: &Expr) -> bool {
    match value.as_op() {
        Some((Op::Abs, _)) => true,
        Some((Op::Add | Op::Max | Op::Min, operands)) => operands.iter().all(is_absolute),
        _ => false,
    }
}

fn assignments(var: VarId, body: &[Stmt]) -> Vec<Expr> {
    let mut values = Vec::new();
    visit_stmts(body, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(target, value) if *target == var => values.push(value.clone()),
        _ => {}
    });
    values
}

fn reduction_of(op: &Op) -> Option<Reduction> {
    Some(match op {
        Op::Add | Op::Sub => Reduction::Add,
        Op::Mul => Reduction::Mul,
        Op::Min => Reduction::Min,
        Op::Max => Reduction::Max,
        Op::And => Reduction::And,
        Op::Or => Reduction::Or,
        Op::Xor => Reduction::Xor,
        _ => return None,
    })
}

fn accumulates(value: &Expr, var: VarId, reduction: Reduction) -> bool {
    match value.as_op() {
        Some((op, [left, right])) if reduction_of(op) == Some(reduction) => {
            accumulates(left, var, reduction) || *op != Op::Sub && accumulates(right, var, reduction)
        }
        _ => value.as_var() == Some(var),
    }
}

/// A search of the form `if (x > best) { best = x; at = i }`.
#[derive(Debug)]
pub struct Extremum {
    pub best: VarId,
    /// How a candidate must compare with the best so far to replace it.
    pub comparison: Comparison,
    /// The other variables that the update assigns, and that nothing else in the loop touches.
    pub companions: Vec<VarId>,
}

impl Extremum {
    /// `outlives` says which variables matter after an iteration.
    pub fn of(best: VarId, body: &[Stmt], outlives: &impl Fn(VarId) -> bool) -> Option<Self> {
        let [candidate] = &assignments(best, body)[..] else { return None };
        let mut found = None;
        visit_stmts(body, &mut |stmt| {
            if let StmtKind::If { condition, then, otherwise } = &stmt.kind
                && otherwise.is_empty()
                && assignments(best, then).len() == 1
                && let Some(comparison) = beats(condition, candidate, best)
            {
                found = Some((comparison, then));
            }
        });
        let (comparison, update) = found?;
        let assigned = |stmt: &Stmt| if let StmtKind::Assign(var, _) = stmt.kind { Some(var) } else { None };
        let vars: Vec<_> = update.iter().map(assigned).collect::<Option<_>>()?;
        let companions: Vec<_> = vars.iter().copied().filter(|&var| var != best && outlives(var)).collect();
        let is_alone = |&var: &VarId| assignments(var, body).len() == 1 && count_reads(body, var) == 0;
        let is_search = count_reads(body, best) == 1
            && companions.iter().all(is_alone)
            && vars.iter().all(|&var| {
                !candidate.mentions(var) && (outlives(var) || count_reads(body, var) == count_reads(update, var))
            });
        is_search.then_some(Self { best, comparison, companions })
    }
}

/// The comparison of `candidate` with `best` that the condition makes, perhaps beside other tests.
fn beats(condition: &Expr, candidate: &Expr, best: VarId) -> Option<Comparison> {
    use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
    match condition.as_op()? {
        (Op::And, [left, right]) => beats(left, candidate, best).or_else(|| beats(right, candidate, best)),
        (Op::Compare(Eq | Ne), _) => None,
        (Op::Compare(comparison), [left, right]) if left == candidate && right.as_var() == Some(best) => {
            Some(*comparison)
        }
        (Op::Compare(comparison), [left, right]) if right == candidate && left.as_var() == Some(best) => {
            [(Lt, Gt), (Gt, Lt), (Le, Ge), (Ge, Le)].into_iter().find(|pair| pair.0 == *comparison).map(|pair| pair.1)
        }
        _ => None,
    }
}
