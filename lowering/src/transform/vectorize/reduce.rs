//! The variables that outlive an iteration: how their lanes start, and how they are folded into one value.

use fhoist_dialects::loops::{Comparison, Expr, Loop, Op, Reduction, Scalar, Stmt, StmtKind, VarId};
use fhoist_frontend::Span;

use super::legality::{Carried, Legal};
use super::registers::Registers;
use super::widen::{Widener, any_lane};
use crate::transform::context::Context;
use crate::transform::edit::{assign, when};

/// The stamp of a lane that has assigned nothing.
const NEVER: i64 = -1;

pub(super) fn start(outer: &Loop, legal: &Legal, registers: &mut Registers, span: Span, cx: &mut Context) -> Vec<Stmt> {
    let fits = outer.hints.source_type.is_some_and(|ty| ty <= Scalar::I32)
        && outer.start.as_int().is_some_and(|start| start >= 0);
    let stamp_type = if fits { Scalar::I32 } else { Scalar::I64 }.with(registers.lanes);
    let mut out: Vec<_> = registers.bundles.iter().map(|bundle| bundle.start(span, cx)).collect();
    for carried in &legal.carried {
        for var in carried.vectors() {
            let value = match carried {
                Carried::Partial(_, reduction) => neutral(*reduction, &cx.read(var)),
                _ => cx.read(var),
            };
            out.push(assign(registers.vectors[&var], value.splat(registers.lanes), span));
        }
        if let Carried::Search(_) | Carried::Last(_) = carried {
            let stamp = cx.new_var("stamp", stamp_type);
            registers.stamps.insert(carried.vectors()[0], stamp);
            out.push(assign(stamp, Expr::number(stamp_type, NEVER), span));
        }
    }
    out
}

pub fn neutral(reduction: Reduction, current: &Expr) -> Expr {
    match reduction {
        Reduction::Add if current.scalar().is_real() => Expr::real(current.scalar(), -0.0),
        Reduction::Add | Reduction::Xor => Expr::number(current.ty(), 0),
        Reduction::Mul => Expr::number(current.ty(), 1),
        Reduction::Min | Reduction::Max | Reduction::And | Reduction::Or => current.clone(),
    }
}

pub fn fold(reduction: Reduction, start: Expr, vector: Expr) -> Expr {
    Expr::op(Op::Reduce(reduction), start.ty(), [start, vector])
}

pub(super) fn finish(legal: &Legal, registers: &Registers, span: Span, cx: &mut Context) -> Vec<Stmt> {
    let mut out: Vec<_> = registers.bundles.iter().flat_map(|bundle| bundle.finish(span, cx)).collect();
    for carried in &legal.carried {
        match carried {
            Carried::Partial(var, reduction) => {
                let (before, lanes) = (cx.read(*var), cx.read(registers.vectors[var]));
                let folded = vec![assign(*var, fold(*reduction, before.clone(), lanes), span)];
                // A maximum that starts as a NaN stays one.
                let is_extremum = matches!(reduction, Reduction::Min | Reduction::Max);
                out.extend(when(
                    if is_extremum { before.compare(Comparison::Eq, &before) } else { Expr::bool(true) },
                    folded,
                    span,
                ));
            }
            Carried::InOrder(_) | Carried::Cursor(_) => {}
            Carried::Search(search) => {
                out.extend(pick_lane(&carried.vectors(), Some(search.comparison), registers, span, cx))
            }
            Carried::Last(var) => out.extend(pick_lane(&[*var], None, registers, span, cx)),
        }
    }
    out
}

/// Gives the variables their values in the lane whose assignment the scalar loop would have made last. With a
/// comparison, the first variable is the best value of a search.
fn pick_lane(
    vars: &[VarId],
    comparison: Option<Comparison>,
    registers: &Registers,
    span: Span,
    cx: &mut Context,
) -> Vec<Stmt> {
    let (lanes, stamps) = (registers.lanes, cx.read(registers.stamps[&vars[0]]));
    let never = Expr::int(stamps.scalar(), NEVER);
    let assigned = stamps.compare(Comparison::Gt, &never.splat(lanes));
    let (mut body, mut contenders) = (Vec::new(), assigned.clone());
    if let Some(comparison) = comparison {
        let reduction =
            if matches!(comparison, Comparison::Gt | Comparison::Ge) { Reduction::Max } else { Reduction::Min };
        let values = cx.read(registers.vectors[&vars[0]]);
        let best = fold(reduction, cx.read(vars[0]), values.clone());
        contenders = contenders.and(&values.compare(Comparison::Eq, &best.splat(lanes)));
    }
    let (reduction, loser) = match comparison {
        Some(Comparison::Gt | Comparison::Lt) => {
            (Reduction::Min, Expr::int(stamps.scalar(), i64::MAX >> (64 - 8 * stamps.scalar().bytes())))
        }
        _ => (Reduction::Max, never),
    };
    let winner = fold(reduction, loser.clone(), contenders.select(&stamps, &loser.splat(lanes)));
    // Each pass starts at a multiple of the number of lanes.
    let lane = cx.bind("lane", winner.convert(Scalar::I64).and(&(super::lane_count(lanes) - 1)), &mut body, span);
    for &var in vars {
        let value = Expr::op(Op::Extract, cx.facts.locals[var].ty, [cx.read(registers.vectors[&var]), lane.clone()]);
        body.push(assign(var, value, span));
    }
    when(any_lane(&assigned), body, span)
}

impl Widener<'_, '_> {
    /// Notes the iteration in which the active lanes have assigned the variable, if that matters.
    pub fn stamp(&mut self, var: VarId) {
        if let Some(&stamp) = self.registers.stamps.get(&var) {
            let old = self.cx.read(stamp);
            self.emit(StmtKind::Assign(
                stamp,
                self.blend(&self.counter_lanes(old.scalar(), &self.registers.start), &old),
            ));
        }
    }
}
