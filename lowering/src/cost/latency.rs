//! The chains of operations in an innermost loop that must wait for each other.

use fhoist_dialects::loops::{Expr, ExprKind, Op, Reduction, Stmt, StmtKind, VarId, visit_stmts};
use rustc_hash::FxHashMap;

use super::Machine;
use crate::math::operations;

const ROOT_OVER_DIVIDE: f64 = 1.5;
/// An addition that follows another kind of operation waits this much longer, on the processors that add fastest.
const BYPASS: f64 = 0.5;
const MATH_CALL: f64 = 40.0;
const LOAD: f64 = 5.0;

pub struct Latency {
    /// From the start of an iteration to its last result.
    pub path: f64,
    /// How long each iteration waits for the one before.
    pub recurrence: f64,
}

/// Runs the body on a machine with endless units, and sees how much later each variable is ready each time.
pub fn latency(body: &[Stmt], machine: &Machine, fuses: bool) -> Latency {
    let mut clock = Clock { ready: FxHashMap::default(), machine, fuses };
    let path = clock.run(body);
    clock.run(body);
    let earlier = clock.ready.clone();
    clock.run(body);
    Latency { path, recurrence: clock.ready.iter().map(|(var, time)| time - earlier[var]).fold(0.0, f64::max) }
}

struct Clock<'a> {
    ready: FxHashMap<VarId, f64>,
    machine: &'a Machine,
    fuses: bool,
}

impl Clock<'_> {
    /// Returns the time of the last result.
    fn run(&mut self, body: &[Stmt]) -> f64 {
        let mut last = 0.0;
        visit_stmts(body, &mut |stmt| {
            let (StmtKind::Assign(_, value) | StmtKind::Store(_, value)) = &stmt.kind else { return };
            let time = self.time(value);
            last = time.max(last);
            if let StmtKind::Assign(var, _) = &stmt.kind {
                self.ready.insert(*var, time);
            }
        });
        last
    }

    fn latest<'e>(&self, operands: impl IntoIterator<Item = &'e Expr>) -> f64 {
        operands.into_iter().map(|operand| self.time(operand)).fold(0.0, f64::max)
    }

    fn time(&self, expr: &Expr) -> f64 {
        let (op, operands) = match expr.kind() {
            ExprKind::Var(var) => return self.ready.get(var).copied().unwrap_or(0.0),
            ExprKind::Load(access) => return self.latest(&access.subscripts) + LOAD,
            ExprKind::Op(op, operands) => (op, operands),
            _ => return 0.0,
        };
        let (is_real, table) = (expr.scalar().is_real(), self.machine.processor);
        let add_latency = (table.add_latency + BYPASS).min(table.multiply_add_latency);
        if let Some((factors, addend)) = fused_parts(expr).filter(|_| self.fuses) {
            return self.latest(factors.iter().chain([addend])) + table.multiply_add_latency;
        }
        self.latest(operands)
            + match op {
                Op::Add | Op::Sub | Op::Min | Op::Max if is_real => add_latency,
                Op::Reduce(Reduction::Add) if is_real => {
                    let terms = f64::from(operands[1].ty().lanes.count);
                    add_latency * terms
                }
                Op::Mul | Op::Compare(_) => table.multiply_latency,
                Op::Div | Op::Rem | Op::Modulo => table.divide_latency,
                Op::Sqrt => ROOT_OVER_DIVIDE * table.divide_latency,
                Op::Math(function) => operations(*function, expr.scalar(), self.fuses).map_or(MATH_CALL, |counts| {
                    counts.chain * table.multiply_latency + counts.divisions * table.divide_latency
                }),
                Op::Fence => 0.0,
                _ if expr.ty().is_vector() => 2.0,
                _ => 1.0,
            }
    }
}

/// The factors and the other term of a sum that can become one multiply-add.
pub fn fused_parts(expr: &Expr) -> Option<(&[Expr], &Expr)> {
    let (Op::Add | Op::Sub, [left, right]) = expr.as_op().filter(|_| expr.scalar().is_real())? else { return None };
    [(right, left), (left, right)].into_iter().find_map(|(product, addend)| match product.as_op()? {
        (Op::Mul, factors) => Some((factors, addend)),
        _ => None,
    })
}
