//! Which statements are worth a call.

use crate::typed::{Expr, ExprKind, LoopControl, LoopRange, Program, Selector, Shape, Stmt, StmtKind, Subscript, Type};

/// With fewer elements than this, the call and its descriptors cost more than vector code saves.
const LEAST_ELEMENTS: u64 = 16;

/// Stands for a count that is not a constant.
const MANY: u64 = u64::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heat {
    Scalar,
    /// It only fills or copies an array, or is very short. It joins a nest next to it, and makes none of its own.
    Warm,
    Hot,
}

pub fn heat(program: &Program, statement: &Stmt) -> Heat {
    let mut computes = false;
    statement.walk(&mut |inner| computes |= is_computation(program, inner));
    match elements(program, statement) {
        0 => Heat::Scalar,
        LEAST_ELEMENTS.. if computes => Heat::Hot,
        _ => Heat::Warm,
    }
}

fn is_computation(program: &Program, statement: &Stmt) -> bool {
    let mut computes = matches!(statement.kind, StmtKind::Loop(_) | StmtKind::Forall { .. } | StmtKind::Where(_));
    if let StmtKind::Assign(assignment) = &statement.kind {
        assignment.value.walk(&mut |part| {
            computes |= match &part.kind {
                ExprKind::Reduce(_) | ExprKind::ArrayFunction(..) => true,
                ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Compare(..) | ExprKind::Elemental(..) => {
                    part.rank > 0 && part.ty != Type::Character
                }
                ExprKind::Call(call) => part.rank > 0 && program[call.interface].elemental,
                _ => false,
            };
        });
    }
    computes
}

/// How many iterations and array elements a statement goes through.
fn elements(program: &Program, statement: &Stmt) -> u64 {
    let nested = statement.blocks().into_iter().flatten().map(|inner| elements(program, inner));
    let nested = nested.fold(0, u64::saturating_add);
    let repeat = |trips: u64| trips.saturating_mul(nested.max(1));
    match &statement.kind {
        StmtKind::Loop(looped) => match &looped.control {
            LoopControl::Counted(range) => repeat(trips(range)),
            LoopControl::Concurrent { space, .. } => repeat(product(space.ranges.iter().map(trips))),
            LoopControl::While(_) | LoopControl::Forever => MANY,
        },
        StmtKind::Forall { space, .. } => repeat(product(space.ranges.iter().map(trips))),
        StmtKind::Assign(assignment) => {
            largest_array(program, &assignment.target).max(largest_array(program, &assignment.value))
        }
        _ => nested,
    }
}

fn product(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(1, u64::saturating_mul)
}

fn trips(range: &LoopRange) -> u64 {
    count(range.start.as_integer(), range.end.as_integer(), range.step.as_integer())
}

fn count(first: Option<i64>, last: Option<i64>, step: Option<i64>) -> u64 {
    let (Some(first), Some(last), Some(step)) = (first, last, step) else { return MANY };
    (last.abs_diff(first) / step.unsigned_abs().max(1)).saturating_add(1)
}

fn largest_array(program: &Program, expression: &Expr) -> u64 {
    let own = match &expression.kind {
        ExprKind::Inquiry(..) => return 0,
        ExprKind::Designator(designator) if expression.rank > 0 => {
            let mut declared = &program[designator.base].declared;
            let mut size = whole_size(&declared.shape);
            let mut outer: u64 = 1;
            for selector in &designator.path {
                match (selector, declared.ty) {
                    (Selector::Subscripts(subscripts), _) => size = section_size(&declared.shape, subscripts),
                    (Selector::Component(index), Type::Record(record)) => {
                        declared = &program[record].components[*index].declared;
                        outer = outer.saturating_mul(std::mem::replace(&mut size, whole_size(&declared.shape)));
                    }
                    _ => {}
                }
            }
            outer.saturating_mul(size)
        }
        _ => 0,
    };
    expression.children().into_iter().map(|child| largest_array(program, child)).fold(own, u64::max)
}

fn whole_size(shape: &Shape) -> u64 {
    let extent = |&(lower, upper): &(i64, i64)| count(Some(lower), Some(upper), Some(1));
    shape.constant_bounds().map_or(MANY, |bounds| product(bounds.iter().map(extent)))
}

fn section_size(shape: &Shape, subscripts: &[Subscript]) -> u64 {
    product(subscripts.iter().enumerate().map(|(dimension, subscript)| {
        let Subscript::Triplet { lower, upper, stride } = subscript else { return 1 };
        let declared = match shape {
            Shape::Explicit(bounds) | Shape::AssumedSize { leading: bounds, .. } => bounds.get(dimension),
            _ => None,
        };
        let lower = lower.as_ref().or(declared.map(|bounds| &bounds.lower)).and_then(Expr::as_integer);
        let upper = upper.as_ref().or(declared.map(|bounds| &bounds.upper)).and_then(Expr::as_integer);
        count(lower, upper, stride.as_ref().map_or(Some(1), Expr::as_integer))
    }))
}
