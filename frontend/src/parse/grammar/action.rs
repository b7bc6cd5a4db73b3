//! Executable statements that stand alone.

use chumsky::prelude::*;

use super::expression::{Parts, keyword_prefix};
use super::token::*;
use super::{io, unsupported};
use crate::ast::*;

pub fn assignment<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let is_pointer = quiet("=>").to(true).or(equals().to(false)).boxed();
    group((parts.designator.clone(), is_pointer, parts.expression.clone()))
        .map(|(target, is_pointer, value)| match is_pointer {
            true => StatementKind::PointerAssignment { target, value },
            false => StatementKind::Assignment { target, value },
        })
        .boxed()
}

pub fn keyword_statement<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let assign = label().then(after(keyword("to"), name()));
    let mut rules = vec![
        ("call", parts.designator.clone().or(expected("a name")).map(call).boxed()),
        ("continue", just_value(StatementKind::Continue)),
        ("return", optional(parts.expression.clone()).map(StatementKind::Return).boxed()),
        ("cycle", optional(name()).map(StatementKind::Cycle).boxed()),
        ("exit", optional(name()).map(StatementKind::Exit).boxed()),
        ("go to", go_to(parts)),
        ("assign", assign.map(|(label, variable)| StatementKind::AssignLabel { label, variable }).boxed()),
        ("allocate", allocate(parts)),
        ("deallocate", deallocate(parts)),
        ("nullify", parenthesized(list(parts.designator.clone())).map(StatementKind::Nullify).boxed()),
    ];
    rules.extend(io::actions(parts));
    rules.extend(unsupported::actions(parts));
    statements(rules)
}

fn call(designator: Expr) -> StatementKind {
    match designator.kind {
        ExprKind::Apply { base, arguments } => StatementKind::Call { procedure: *base, arguments },
        _ => StatementKind::Call { procedure: designator, arguments: Vec::new() },
    }
}

fn go_to<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let labels = parenthesized(list(label()));
    let computed = labels.clone().then(after_optional(",", parts.expression.clone()));
    let assigned = quiet_name().then(or_default(after_optional(",", labels)));
    first(vec![
        label().map(StatementKind::GoTo).boxed(),
        computed.map(|(labels, selector)| StatementKind::ComputedGoTo { labels, selector }).boxed(),
        assigned.map(|(variable, labels)| StatementKind::AssignedGoTo { variable, labels }).boxed(),
    ])
}

type ObjectsAndOptions = (Vec<Expr>, Vec<(Name, Expr)>);

fn objects_and_options<'a>(parts: &Parts<'a>) -> Rule<'a, ObjectsAndOptions> {
    let object = keyword_prefix().not().ignore_then(parts.designator.clone().or(expected("a variable"))).boxed();
    let option = after(quiet(","), keyword_prefix().then(parts.expression.clone()).boxed());
    list(object).then(many(option)).boxed()
}

fn allocate<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    parenthesized(parts.type_prefix.clone().then(objects_and_options(parts)).boxed())
        .map(|(type_spec, (objects, options))| StatementKind::Allocate {
            type_spec: type_spec.map(Box::new),
            objects,
            options,
        })
        .boxed()
}

fn deallocate<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    parenthesized(objects_and_options(parts))
        .map(|(objects, options)| StatementKind::Deallocate { objects, options })
        .boxed()
}
