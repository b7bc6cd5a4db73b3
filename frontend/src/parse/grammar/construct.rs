//! The statements that open, divide and end constructs, and the one-line forms of IF, WHERE and FORALL.

use chumsky::prelude::*;

use super::action::assignment;
use super::declaration::generic_name;
use super::expression::{Parts, counter, intrinsic_operator};
use super::token::*;
use super::unsupported;
use crate::Span;
use crate::ast::*;
use crate::parse::piece::{Divider, EndKind, Opener, Piece};

/// `action` is what may follow the condition of an IF statement, besides the forms that are defined here.
pub fn statement<'a>(parts: &Parts<'a>, action: Rule<'a, StatementKind>) -> Rule<'a, Piece> {
    let construct_name = quiet_name().then_ignore(quiet(":")).boxed();
    let opener = optional(construct_name).then(opener(parts)).map(|(name, opener)| Piece::Open(name, opener));
    let divider = divider(parts).then(optional(quiet_name())).map(|(divider, name)| Piece::Divider(divider, name));
    let contains = statements(vec![("contains", empty().map(|()| Piece::Contains).boxed())]);
    whole(vec![
        ending(parts),
        opener.boxed(),
        one_line(parts, action).map(Piece::Statement).boxed(),
        divider.boxed(),
        contains,
    ])
}

fn opener<'a>(parts: &Parts<'a>) -> Rule<'a, Opener> {
    let association = name().then(after(symbol("=>"), parts.expression.clone()));
    let associations = list(association.map(|(name, selector)| Association { name, selector }).boxed());
    let mut rules = vec![
        ("if", parts.condition().then_ignore(keyword("then")).map(Opener::If).boxed()),
        ("do", do_statement(parts)),
        ("select case", parts.condition().map(Opener::SelectCase).boxed()),
        ("where", parts.condition().map(Opener::Where).boxed()),
        ("forall", concurrent_header(parts).map(Opener::Forall).boxed()),
        ("block", empty().map(|()| Opener::Block).boxed()),
        ("associate", parenthesized(associations).map(Opener::Associate).boxed()),
    ];
    rules.extend(unsupported::openers(parts));
    statements(rules)
}

fn do_statement<'a>(parts: &Parts<'a>) -> Rule<'a, Opener> {
    let concurrent = concurrent_header(parts).then(many(locality()));
    let control = whole(vec![
        parts.counter.clone().map(|counter| DoControl::Counted(Box::new(counter))).boxed(),
        keyed(vec![
            ("while", parts.condition().map(DoControl::While).boxed()),
            ("concurrent", concurrent.map(|(header, locality)| DoControl::Concurrent(header, locality)).boxed()),
        ]),
        expected("a loop control such as `i = 1, n`"),
        just_value(DoControl::Forever),
    ]);
    let terminal = after(ahead(|text| digit_count(text) > 0), label());
    optional(terminal)
        .then(after_optional(",", control))
        .map(|(terminal, control)| Opener::Do(terminal, control))
        .boxed()
}

fn concurrent_header<'a>(parts: &Parts<'a>) -> Rule<'a, Box<ConcurrentHeader>> {
    let mask = optional(after(quiet(","), parts.expression.clone()));
    parenthesized(group((parts.type_prefix.clone(), list(counter(&parts.expression, ":")), mask)).boxed())
        .map(|(type_spec, counters, mask)| Box::new(ConcurrentHeader { type_spec, counters, mask }))
        .boxed()
}

/// `operator : names`.
pub fn reduction<'a>() -> Rule<'a, (ReductionOperator, Vec<Name>)> {
    use ReductionOperator::*;
    let symbolic = scan(|text| {
        let (length, operator) = intrinsic_operator(text)?;
        let operator = match operator {
            BinaryOperator::Add | BinaryOperator::Subtract => Add,
            BinaryOperator::Multiply => Multiply,
            BinaryOperator::And => And,
            BinaryOperator::Or => Or,
            BinaryOperator::Equivalent => Equivalent,
            BinaryOperator::NotEquivalent => NotEquivalent,
            _ => return None,
        };
        Some((length, operator))
    });
    let named = words(&[("max", Max), ("min", Min), ("iand", Iand), ("ior", Ior), ("ieor", Ieor)]);
    first(vec![symbolic, named, expected("a reduction operator")]).then(after(symbol(":"), names())).boxed()
}

fn locality<'a>() -> Rule<'a, Locality> {
    keyed(vec![
        ("local_init", parenthesized(names()).map(Locality::LocalInit).boxed()),
        ("local", parenthesized(names()).map(Locality::Local).boxed()),
        ("shared", parenthesized(names()).map(Locality::Shared).boxed()),
        ("reduce", parenthesized(reduction()).map(|(operator, names)| Locality::Reduce(operator, names)).boxed()),
        ("default", symbol("(none)").to(Locality::DefaultNone).boxed()),
    ])
}

fn as_body<'a>(kind: Rule<'a, StatementKind>) -> Rule<'a, Block> {
    kind.map_with(|kind, matched| vec![Statement::new(None, kind, span(matched))]).boxed()
}

/// `keyword (condition) statement`, as a single branch.
fn guarded<'a>(word: &'static str, parts: &Parts<'a>, inner: Rule<'a, StatementKind>) -> Rule<'a, Vec<Branch>> {
    let header = keyed(vec![(word, parts.condition())]).map_with(|condition, matched| (condition, span(matched)));
    let branch =
        |((condition, header), body): ((Expr, Span), Block)| Branch { condition: Some(condition), body, header };
    header.then(as_body(inner.or(expected("a statement")).boxed())).map(move |parts| vec![branch(parts)]).boxed()
}

fn one_line<'a>(parts: &Parts<'a>, action: Rule<'a, StatementKind>) -> Rule<'a, StatementKind> {
    let masked = guarded("where", parts, assignment(parts))
        .map(|branches| StatementKind::Where(Where { name: None, branches, is_construct: false }));
    let forall = concurrent_header(parts).then(as_body(assignment(parts))).map(|(header, body)| {
        StatementKind::Forall(Box::new(Forall { name: None, header: *header, body, is_construct: false }))
    });
    let next_label = || after(symbol(","), label());
    let has_labels = ahead(|text| group_length(text).is_some_and(|end| digit_count(&text[end..]) > 0));
    let arithmetic = group((after(has_labels, parts.condition()), label(), next_label(), next_label()))
        .map(|(value, negative, zero, positive)| StatementKind::ArithmeticIf { value, negative, zero, positive });
    let others = whole(vec![masked.boxed(), keyed(vec![("forall", forall.boxed()), ("if", arithmetic.boxed())])]);
    let conditional = guarded("if", parts, first(vec![action, others.clone()]))
        .map(|branches| StatementKind::If(If { name: None, branches, is_construct: false }));
    first(vec![others, conditional.boxed()])
}

fn divider<'a>(parts: &Parts<'a>) -> Rule<'a, Divider> {
    let else_if = parts.condition().then_ignore(keyword("then"));
    let bound = optional(parts.expression.clone());
    let value = bound.clone().then(optional(after(quiet(":"), bound))).try_map(|bounds, _| match bounds {
        (None, None | Some(None)) => Err(EmptyErr::default()),
        (lower, Some(upper)) => Ok(CaseValue::Range(lower, upper)),
        (Some(value), None) => Ok(CaseValue::Single(value)),
    });
    let guard = |is_exact| group_words().map(move |words| Divider::Guard { words, is_exact }).boxed();
    let default = || empty().map(|()| Divider::Guard { words: Vec::new(), is_exact: false }).boxed();
    keyed(vec![
        ("else if", else_if.map(|condition| Divider::Else(Some(condition))).boxed()),
        ("else where", optional(parts.condition()).map(Divider::ElseWhere).boxed()),
        ("else", empty().map(|()| Divider::Else(None)).boxed()),
        ("case default", empty().map(|()| Divider::Case(Vec::new())).boxed()),
        ("case", parenthesized(list(value.boxed())).map(Divider::Case).boxed()),
        ("type is", guard(true)),
        ("class is", guard(false)),
        ("class default", default()),
        ("rank default", default()),
        ("rank", guard(false)),
    ])
}

fn ending<'a>(parts: &Parts<'a>) -> Rule<'a, Piece> {
    let rule = |(spelling, kind): (&'static str, EndKind)| {
        let name = match kind {
            EndKind::Interface => optional(generic_name()).map(|_| None).boxed(),
            EndKind::Team => optional(parts.arguments.clone()).ignore_then(optional(name())).boxed(),
            _ => optional(name()),
        };
        (spelling, name.map(move |name| Piece::End(Some(kind), name)).boxed())
    };
    let mut rules = Vec::from(EndKind::SPELLINGS.map(rule));
    rules.push(("end", empty().map(|()| Piece::End(None, None)).boxed()));
    after(ahead(|text| text.starts_with(b"end")), statements(rules))
}
