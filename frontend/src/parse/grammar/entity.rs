//! The attributes and entities of declarations.

use chumsky::prelude::*;

use super::expression::{Parts, cobounds, signed};
use super::token::*;
use super::types;
use crate::ast::*;

pub fn bare(name: Name) -> Entity {
    Entity { span: name.span, name, shape: None, coarray: false, length: None, initializer: None }
}

/// `name(shape)[cobounds]`.
pub fn shaped_name<'a>(parts: &Parts<'a>) -> Rule<'a, Entity> {
    let shape = after(ahead(|text| text.starts_with(b"(")), shape(parts));
    group((name(), optional(shape), optional(after(quiet("["), cobounds(&parts.argument)))))
        .map_with(|(name, shape, cobounds), matched| Entity {
            shape,
            coarray: cobounds.is_some(),
            span: span(matched),
            ..bare(name)
        })
        .boxed()
}

pub fn entity<'a>(parts: &Parts<'a>) -> Rule<'a, Entity> {
    let initializer = first(vec![
        after(quiet("=>"), parts.expression.clone()).map(Initializer::Pointer).boxed(),
        after(quiet("="), parts.expression.clone()).map(Initializer::Value).boxed(),
        after(ahead(|text| text.starts_with(b"/")), data_values(parts)).map(Initializer::Data).boxed(),
    ]);
    group((shaped_name(parts), optional(types::star_length(&parts.expression)), optional(initializer)))
        .map_with(|(entity, length, initializer), matched| Entity {
            length,
            initializer,
            span: span(matched),
            ..entity
        })
        .boxed()
}

fn shape<'a>(parts: &Parts<'a>) -> Rule<'a, Shape> {
    let star = quiet("*").to(UpperBound::Star).boxed();
    let upper = first(vec![star.clone(), parts.expression.clone().map(UpperBound::Expr).boxed()]);
    let after_colon = after(quiet(":"), upper.or(just_value(UpperBound::Colon)).boxed());
    let bounded = parts.expression.clone().then(optional(after_colon.clone())).map(|bounds| match bounds {
        (lower, Some(upper)) => Dimension { lower: Some(lower), upper },
        (upper, None) => Dimension { lower: None, upper: UpperBound::Expr(upper) },
    });
    let open = star.or(quiet(":").to(UpperBound::Colon)).map(|upper| Dimension { lower: None, upper });
    let dimensions = list(first(vec![open.boxed(), bounded.boxed()])).map(Shape::Dimensions).boxed();
    parenthesized(first(vec![quiet("..").to(Shape::AssumedRank).boxed(), dimensions]))
}

/// `/1, 3*0/`.
pub fn data_values<'a>(parts: &Parts<'a>) -> Rule<'a, Vec<DataValue>> {
    let constant = signed(parts.primary.clone());
    let value = constant.clone().then(optional(after(quiet("*"), constant))).map(|values| match values {
        (repeat, Some(value)) => DataValue { repeat: Some(repeat), value },
        (value, None) => DataValue { repeat: None, value },
    });
    between("/", list(value.boxed()), "/")
}

/// What follows BIND.
pub fn bind<'a>(parts: &Parts<'a>) -> Rule<'a, Bind> {
    let name = optional(after(symbol(",name="), parts.expression.clone()));
    parenthesized(after(keyword("c"), name)).map(|name| Bind { name }).boxed()
}

/// An attribute whose statement is only a list of entities.
pub fn plain_attribute<'a>() -> Rule<'a, Attribute> {
    let intent = words(&[("in out", Intent::InOut), ("in", Intent::In), ("out", Intent::Out)]);
    let intent = parenthesized(intent.or(expected("`in`, `out` or `inout`")).boxed());
    let single_words = words(&[
        ("allocatable", Attribute::Allocatable),
        ("asynchronous", Attribute::Asynchronous),
        ("contiguous", Attribute::Contiguous),
        ("external", Attribute::External),
        ("intrinsic", Attribute::Intrinsic),
        ("optional", Attribute::Optional),
        ("pointer", Attribute::Pointer),
        ("protected", Attribute::Protected),
        ("target", Attribute::Target),
        ("value", Attribute::Value),
        ("volatile", Attribute::Volatile),
        ("automatic", Attribute::Unsupported("AUTOMATIC attribute")),
        ("static", Attribute::Unsupported("STATIC attribute")),
    ]);
    first(vec![keyed(vec![("intent", intent.map(Attribute::Intent).boxed())]), single_words])
}

pub fn attribute<'a>(parts: &Parts<'a>) -> Rule<'a, Attribute> {
    let type_parameter = just_value(Attribute::Unsupported("parameterized derived type"));
    let others = keyed(vec![
        ("dimension", shape(parts).map(Attribute::Dimension).boxed()),
        ("parameter", just_value(Attribute::Parameter)),
        ("save", just_value(Attribute::Save)),
        ("public", just_value(Attribute::Access(Access::Public))),
        ("private", just_value(Attribute::Access(Access::Private))),
        ("bind", bind(parts).map(Attribute::Bind).boxed()),
        ("codimension", after(symbol("["), cobounds(&parts.argument)).to(Attribute::Codimension).boxed()),
        ("nopass", just_value(Attribute::NoPass)),
        ("pass", optional(parenthesized(name())).map(Attribute::Pass).boxed()),
        ("kind", type_parameter.clone()),
        ("len", type_parameter),
    ]);
    first(vec![plain_attribute(), others, expected("an attribute")])
}
