//! Rewrites of a loop's body that keep its meaning and suit it to vectors.

use fhoist_dialects::loops::{Comparison, Expr, Loop, MathFunction, Op, Stmt, StmtKind};

use crate::analysis::failure::{is_failure, without_failures};
use crate::analysis::liveness::{Vars, exposed};
use crate::analysis::scalars::{Accumulation, Scalars};
use crate::analysis::shape::{has_exit, has_jump};
use crate::transform::context::Context;
use crate::transform::edit::{assign, branch, when};
use crate::transform::prepare::structure;

pub fn prepare(original: &Loop, live_after: &Vars, cx: &mut Context) -> Loop {
    let mut prepared = original.clone();
    let going_on = without_failures(&prepared.body);
    if has_jump(&going_on) && !has_exit(&going_on) {
        super::exits::sink(&mut prepared.body, cx);
        structure::flatten(&mut prepared.body, cx);
        // Behind the flags, it no longer shows that each iteration assigns these before it reads them.
        let span = prepared.body.first().map(|first| first.span).unwrap_or_default();
        let zero = |var| assign(var, Expr::number(cx.facts.locals[var].ty, 0), span);
        let hidden = exposed(&prepared.body);
        prepared.body.splice(
            0..0,
            Scalars::of(original, live_after).private.into_iter().filter(|var| hidden.contains(var)).map(zero),
        );
    }
    let is_search =
        |&var: &_| Accumulation::of(var, &prepared.body).is_some_and(|sum| !sum.is_order_free(cx.options.floats));
    let searches = Scalars::of(&prepared, &Vars::default()).carried.into_iter().filter(is_search).collect();
    in_block(&mut prepared.body, &searches, cx);
    prepared
}

fn in_block(block: &mut Vec<Stmt>, searches: &Vars, cx: &mut Context) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| in_block(inner, searches, cx));
        let rewritten =
            spell_out_search(&stmt, searches, cx).or_else(|| fail_first(&stmt)).or_else(|| merge_calls(&stmt, cx));
        block.extend(rewritten.unwrap_or_else(|| vec![stmt]));
    }
}

/// A conditional with one arm that ends the program, as a test for that and then the other arm.
fn fail_first(stmt: &Stmt) -> Option<Vec<Stmt>> {
    let StmtKind::If { condition, then, otherwise } = &stmt.kind else { return None };
    let (condition, failure, rest) = match (is_failure(then), is_failure(otherwise)) {
        (true, false) => (condition.clone(), then, otherwise),
        (false, true) => (condition.not(), otherwise, then),
        _ => return None,
    };
    let test = StmtKind::If { condition, then: failure.clone(), otherwise: Vec::new() }.at(stmt.span);
    Some([&[test], rest.as_slice()].concat())
}

/// `m = max(x, m)` as `if (x > m) m = x`, whose lanes can be merged with ties between zeros settled in order.
fn spell_out_search(stmt: &Stmt, searches: &Vars, cx: &mut Context) -> Option<Vec<Stmt>> {
    let StmtKind::Assign(best, value) = &stmt.kind else { return None };
    let (comparison, new, old) = match value.as_op().filter(|_| searches.contains(best))? {
        (Op::Max, [new, old]) => (Comparison::Gt, new, old),
        (Op::Min, [new, old]) => (Comparison::Lt, new, old),
        _ => return None,
    };
    let mut out = Vec::new();
    let new = (old.as_var() == Some(*best)).then(|| cx.bind("candidate", new.clone(), &mut out, stmt.span))?;
    out.extend(when(new.compare(comparison, old), vec![assign(*best, new, stmt.span)], stmt.span));
    Some(out)
}

/// Where both arms of a conditional call one function, each only chooses the argument, and one call serves all lanes.
fn merge_calls(stmt: &Stmt, cx: &mut Context) -> Option<Vec<Stmt>> {
    let StmtKind::If { condition, then, otherwise } = &stmt.kind else { return None };
    let ((first_at, function, first), (second_at, other_function, second)) =
        (first_call(then)?, first_call(otherwise)?);
    if function != other_function || first.ty() != second.ty() {
        return None;
    }
    let (mut out, span) = (Vec::new(), stmt.span);
    let condition = cx.bind("choice", condition.clone(), &mut out, span);
    let arguments: Vec<_> = first.as_op()?.1.iter().map(|argument| cx.new_var("argument", argument.ty())).collect();
    let result = cx.new_var("result", first.ty());
    let halves = |arm: &[Stmt], position: usize, call: &Expr| {
        let values = call.as_op().map_or(&[][..], |(_, values)| values);
        let chosen = arguments.iter().zip(values).map(|(&var, value)| assign(var, value.clone(), arm[position].span));
        let mut rest = arm[position..].to_vec();
        rest[0].map_operands(&mut |operand| operand.replace(&mut |part| (part == call).then(|| cx.read(result))));
        (arm[..position].iter().cloned().chain(chosen).collect(), rest)
    };
    let ((then_front, then_back), (else_front, else_back)) =
        (halves(then, first_at, &first), halves(otherwise, second_at, &second));
    out.extend(branch(condition.clone(), then_front, else_front, span));
    let values: Vec<_> = arguments.iter().map(|&var| cx.read(var)).collect();
    out.push(assign(result, Expr::op(Op::Math(function), first.ty(), values), span));
    let back = StmtKind::If { condition, then: then_back, otherwise: else_back }.at(span);
    out.extend(merge_calls(&back, cx).unwrap_or_else(|| vec![back]));
    Some(out)
}

/// The first statement that itself calls a math function, and the innermost such call in it.
fn first_call(arm: &[Stmt]) -> Option<(usize, MathFunction, Expr)> {
    arm.iter().enumerate().filter(|(_, stmt)| stmt.blocks().next().is_none()).find_map(|(position, stmt)| {
        let mut found = None;
        stmt.for_each_operand(&mut |operand| {
            operand.visit(&mut |part| {
                if let Some((Op::Math(function), _)) = part.as_op() {
                    found = Some((position, *function, part.clone()));
                }
            });
        });
        found
    })
}
