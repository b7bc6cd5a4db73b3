//! Gives each thread whole columns, where a PARALLEL DO divides the loop that runs down them.
//!
//! ```text
//! !$omp parallel do              !$omp parallel do collapse(2)
//! do i; do j; a(i,j) = …    =>   do j; do i; a(i,j) = …
//! ```
//!
//! Threads that share every column fight over the cache lines where their parts meet. With no SCHEDULE clause, any
//! division is right if the iterations of all these loops are independent and cannot tell which thread runs them.

use super::concurrent::{Uses, separating_position};
use crate::typed::*;

/// The nest in its new order, if that is legal and pays, and how many of its loops are then to be divided.
pub fn divide_by_columns(program: &Program, body: &[Stmt]) -> Option<(Block, usize)> {
    let nest: Vec<_> = perfect_nest(body).collect();
    let range =
        |looped: &&'_ Loop| if let LoopControl::Counted(range) = &looped.control { Some(range.clone()) } else { None };
    let ranges: Vec<LoopRange> = nest.iter().map(range).collect::<Option<_>>()?;
    let positions = independent_positions(program, &ranges, &nest.last()?.body)?;
    let outermost =
        (0..positions.len()).max_by_key(|&depth| positions[depth]).filter(|&depth| depth > 0 && positions[0] == 0)?;
    let swapped =
        [(nest[outermost].control.clone(), nest[outermost].header), (nest[0].control.clone(), nest[0].header)];
    let mut reordered = body.to_vec();
    let mut block = &mut reordered;
    for depth in 0..=outermost {
        let looped = block
            .iter_mut()
            .find_map(|only| if let StmtKind::Loop(only) = &mut only.kind { Some(only) } else { None })?;
        if depth == 0 || depth == outermost {
            (looped.control, looped.header) = swapped[usize::from(depth > 0)].clone();
        }
        block = &mut looped.body;
    }
    Some((reordered, outermost + 1))
}

/// For each loop, the last dimension that its counter picks in an array that is written. None unless each iteration
/// has elements of its own in all those arrays, and the bounds can be evaluated in any order.
fn independent_positions(program: &Program, ranges: &[LoopRange], body: &[Stmt]) -> Option<Vec<usize>> {
    let (mut uses, mut designators, mut is_simple) = (Uses::default(), Vec::new(), true);
    for statement in body {
        statement.walk(&mut |statement| {
            uses.note(program, statement);
            is_simple &= matches!(statement.kind, StmtKind::Assign(_) | StmtKind::If { .. });
            for expr in statement.expressions() {
                expr.walk(&mut |part| {
                    is_simple &= !matches!(part.kind, ExprKind::Call(_));
                    designators.extend(part.as_designator());
                });
            }
        });
    }
    let changes = |id: VarId| uses.written.contains_key(&id) || ranges.iter().any(|range| range.counter == id);
    for bound in ranges.iter().flat_map(LoopRange::expressions) {
        is_simple &= is_always_defined(program, bound, &changes);
    }
    is_simple &= ranges.iter().all(|range| range.step.as_integer().is_some());
    is_simple &= designators.iter().all(|designator| !program.is_thread_private(designator.base));
    if !is_simple || !uses.written.keys().all(|&id| has_one_name(&program[id])) {
        return None;
    }
    let position = |id: VarId, counter: VarId| {
        let mentions: Vec<_> = designators.iter().copied().filter(|designator| designator.base == id).collect();
        let is_element = |designator: &&Designator| matches!(designator.path[..], [Selector::Subscripts(_)]);
        mentions.iter().all(is_element).then(|| separating_position(&mentions, counter))?
    };
    let last = |range: &LoopRange| {
        uses.written.keys().map(|&id| position(id, range.counter)).collect::<Option<Vec<_>>>()?.into_iter().max()
    };
    ranges.iter().map(last).collect()
}

fn has_one_name(variable: &Variable) -> bool {
    !variable.target
        && variable.declared.indirection != Indirection::Pointer
        && matches!(variable.declared.ty, Type::Integer(_) | Type::Real(_) | Type::Complex(_) | Type::Logical(_))
        && !matches!(variable.storage, Storage::Group { .. } | Storage::Associate)
}

/// Whether the bound has a value, and always the same one, even when the loops around it are empty.
fn is_always_defined(program: &Program, bound: &Expr, changes: &impl Fn(VarId) -> bool) -> bool {
    let is_present = |expr: &Expr| {
        expr.as_variable().filter(|&id| {
            let Variable { declared, storage, .. } = &program[id];
            !matches!(storage, Storage::Dummy(Dummy { optional: true, .. }))
                && (expr.rank > 0 || declared.indirection == Indirection::Direct)
                && !program.is_thread_private(id)
        })
    };
    match &bound.kind {
        ExprKind::Constant(_) => true,
        ExprKind::Designator(_) => is_present(bound).is_some_and(|id| !changes(id)),
        ExprKind::Inquiry(_, arguments) => arguments
            .iter()
            .all(|argument| argument.rank > 0 && is_present(argument).is_some() || argument.as_integer().is_some()),
        ExprKind::Unary(_, operand) | ExprKind::Convert(operand) => is_always_defined(program, operand, changes),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, left, right) => {
            [left, right].iter().all(|operand| is_always_defined(program, operand, changes))
        }
        _ => false,
    }
}
