//! Type specifications.

use chumsky::prelude::*;

use super::literal::digits;
use super::token::*;
use crate::ast::*;

type Arguments<'a> = Rule<'a, Vec<Argument>>;

fn with_span<'a>(kind: Rule<'a, TypeKind>) -> Rule<'a, TypeSpec> {
    kind.map_with(|kind, matched| TypeSpec { kind, span: span(matched) }).boxed()
}

/// The type in a declaration, or before FUNCTION.
pub fn declared<'a>(expression: &Rule<'a, Expr>, arguments: &Arguments<'a>) -> Rule<'a, TypeSpec> {
    declared_with(expression, arguments, just_value(()))
}

/// The type in an IMPLICIT statement, whose last parentheses hold letters and not a kind.
pub fn implicit<'a>(expression: &Rule<'a, Expr>, arguments: &Arguments<'a>) -> Rule<'a, TypeSpec> {
    declared_with(
        expression,
        arguments,
        ahead(|text| group_length(text).is_some_and(|end| text[end..].starts_with(b"("))),
    )
}

fn declared_with<'a>(
    expression: &Rule<'a, Expr>,
    arguments: &Arguments<'a>,
    has_selector: Rule<'a, ()>,
) -> Rule<'a, TypeSpec> {
    let inner = intrinsic(expression, just_value(())).then_ignore(ahead(|text| text.starts_with(b")"))).boxed();
    let named = first(vec![quiet("*").to(TypeKind::Assumed).boxed(), inner, derived(arguments)]);
    let class = quiet("*").to(None).or(name().then_ignore(optional(arguments.clone())).map(Some)).boxed();
    let others =
        keyed(vec![("type", parenthesized(named)), ("class", parenthesized(class).map(TypeKind::Class).boxed())]);
    with_span(first(vec![intrinsic(expression, has_selector), others]))
}

/// `type ::` in a constructor, ALLOCATE or a loop header, if it is there.
pub fn prefix<'a>(expression: &Rule<'a, Expr>, arguments: &Arguments<'a>) -> Rule<'a, Option<TypeSpec>> {
    let before_colons = |kind: Rule<'a, TypeKind>| with_span(kind).then_ignore(quiet("::")).boxed();
    let kinds = first(vec![before_colons(intrinsic(expression, just_value(()))), before_colons(derived(arguments))]);
    optional(after(ahead(starts_with_type_prefix), kinds))
}

/// Looks for the `::` first, since parsing `real(x)` as a type and then as a call would double the work at each level.
fn starts_with_type_prefix(text: &[u8]) -> bool {
    let words = text.iter().take_while(|&&byte| crate::source::is_word_byte(byte) || matches!(byte, b' ' | b'*'));
    let rest = &text[words.count()..];
    rest.len() < text.len() && rest[group_length(rest).unwrap_or(0)..].starts_with(b"::")
}

/// What the parentheses of PROCEDURE hold.
pub fn procedure<'a>(declared: &Rule<'a, TypeSpec>) -> Rule<'a, TypeSpec> {
    let result = declared.clone().then_ignore(ahead(|text| text.starts_with(b")")));
    let interface = result.map(|result| ProcedureInterface::Result(Box::new(result)));
    let interface = interface.or(name().map(ProcedureInterface::Named)).boxed();
    with_span(keyed(vec![("procedure", parenthesized(optional(interface)).map(TypeKind::Procedure).boxed())]))
}

fn derived<'a>(arguments: &Arguments<'a>) -> Rule<'a, TypeKind> {
    name().then(or_default(arguments.clone())).map(|(name, parameters)| TypeKind::Derived { name, parameters }).boxed()
}

fn intrinsic<'a>(expression: &Rule<'a, Expr>, has_selector: Rule<'a, ()>) -> Rule<'a, TypeKind> {
    let selector = after(has_selector.clone(), parenthesized(after_optional("kind=", expression.clone())));
    let bytes = after(quiet("*"), digits());
    let numeric = |build: fn(Option<Expr>) -> TypeKind, bytes: Rule<'a, Expr>| {
        optional(first(vec![selector.clone(), bytes])).map(build).boxed()
    };
    let byte = empty().map_with(|(), matched| {
        let kind = ExprKind::Integer { digits: "1".into(), kind: None };
        TypeKind::Integer(Some(Expr { kind, span: span(matched) }))
    });
    keyed(vec![
        ("integer", numeric(TypeKind::Integer, bytes.clone())),
        ("real", numeric(TypeKind::Real, bytes.clone())),
        ("logical", numeric(TypeKind::Logical, bytes.clone())),
        ("complex", numeric(TypeKind::Complex, bytes.map(halved).boxed())),
        ("double precision", just_value(TypeKind::DoublePrecision)),
        ("double complex", just_value(TypeKind::DoubleComplex)),
        ("character", character(expression, has_selector)),
        ("byte", byte.boxed()),
    ])
}

/// `complex*16` has kind 8. An odd size gives kind 0, which no type has.
pub fn halved(mut size: Expr) -> Expr {
    if let ExprKind::Integer { digits, .. } = &mut size.kind {
        *digits = digits.parse::<u32>().ok().filter(|size| size % 2 == 0).map_or(0, |size| size / 2).to_string();
    }
    size
}

fn length<'a>(expression: &Rule<'a, Expr>) -> Rule<'a, Length> {
    first(vec![
        quiet("*").to(Length::Assumed).boxed(),
        quiet(":").to(Length::Deferred).boxed(),
        expression.clone().map(|length| Length::Expr(Box::new(length))).boxed(),
    ])
}

/// `*8` or `*(n)`.
pub fn star_length<'a>(expression: &Rule<'a, Expr>) -> Rule<'a, Length> {
    let constant = digits().map(|length| Length::Expr(Box::new(length))).boxed();
    after(quiet("*"), first(vec![constant, parenthesized(length(expression))]))
}

fn character<'a>(expression: &Rule<'a, Expr>, has_selector: Rule<'a, ()>) -> Rule<'a, TypeKind> {
    let given_length = after_optional("len=", length(expression));
    let kind_first = after(quiet("kind="), expression.clone())
        .then(optional(after(symbol(","), given_length.clone())))
        .map(|(kind, length)| (length, Some(kind)));
    let kind_second = optional(after(symbol(","), after_optional("kind=", expression.clone())));
    let length_first = given_length.map(Some).then(kind_second);
    let selector = after(has_selector, parenthesized(first(vec![kind_first.boxed(), length_first.boxed()])));
    let starred = star_length(expression).map(|length| (Some(length), None)).boxed();
    or_default(first(vec![selector, starred])).map(|(length, kind)| TypeKind::Character { length, kind }).boxed()
}
