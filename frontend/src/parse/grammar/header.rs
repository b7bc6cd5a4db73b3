//! The first statements of program units.

use chumsky::prelude::*;

use super::entity::bind;
use super::expression::Parts;
use super::token::*;
use super::types::star_length;
use crate::ast::*;
use crate::parse::piece::{Header, Piece};

pub fn unit<'a>() -> Rule<'a, Piece> {
    let submodule = parenthesized(name().then(optional(after(symbol(":"), name()))).boxed())
        .then(name())
        .map(|((ancestor, parent), name)| Header::Submodule { name, ancestor, parent });
    let headers = statements(vec![
        ("program", name().map(Header::Program).boxed()),
        ("module", name().map(Header::Module).boxed()),
        ("submodule", submodule.boxed()),
        ("block data", optional(name()).map(Header::BlockData).boxed()),
    ]);
    headers.map(Piece::Header).boxed()
}

pub fn dummies<'a>() -> Rule<'a, Vec<Dummy>> {
    let star = quiet("*").map_with(|(), matched| Dummy::AlternateReturn(span(matched)));
    parenthesized(optional_list(name().map(Dummy::Name).or(star).boxed()))
}

/// RESULT and BIND, in either order.
pub fn suffixes<'a>(parts: &Parts<'a>) -> Rule<'a, (Option<Name>, Option<Bind>)> {
    let result = optional(after(keyword("result"), parenthesized(name())));
    group((result.clone(), optional(after(keyword("bind"), bind(parts))), result))
        .map(|(before, bind, behind)| (before.or(behind), bind))
        .boxed()
}

pub fn procedure<'a>(parts: &Parts<'a>) -> Rule<'a, Piece> {
    let prefixes = many(words(&[
        ("elemental", Prefix::Elemental),
        ("impure", Prefix::Impure),
        ("module", Prefix::Module),
        ("non_recursive", Prefix::NonRecursive),
        ("pure", Prefix::Pure),
        ("recursive", Prefix::Recursive),
    ]));
    let subroutine = name().then(or_default(dummies()));
    let function = group((name(), optional(star_length(&parts.expression)), dummies()));
    let kind = keyed(vec![
        ("subroutine", subroutine.map(|(name, dummies)| (ProcedureKind::Subroutine, (name, None, dummies))).boxed()),
        ("function", function.map(|rest| (ProcedureKind::Function, rest)).boxed()),
    ]);
    group((prefixes.clone(), optional(parts.declared_type.clone()), prefixes, kind, suffixes(parts)))
        .try_map(|(mut prefixes, mut type_spec, more, (kind, (name, size, dummies)), (result, bind)), _| {
            if kind == ProcedureKind::Subroutine && (type_spec.is_some() || result.is_some()) {
                return Err(EmptyErr::default());
            }
            if let Some(size) = size {
                resize(type_spec.as_mut(), size).ok_or(EmptyErr::default())?;
            }
            prefixes.extend(more);
            let scope = Scope::default();
            let procedure = Procedure { kind, name, prefixes, type_spec, dummies, result, bind, scope };
            Ok(Piece::Header(Header::Procedure(Box::new(procedure))))
        })
        .boxed()
}

/// Applies the size in `real function f*8(x)`.
fn resize(type_spec: Option<&mut TypeSpec>, size: Length) -> Option<()> {
    match (&mut type_spec?.kind, size) {
        (TypeKind::Character { length, .. }, size) => *length = Some(size),
        (TypeKind::Integer(kind) | TypeKind::Real(kind) | TypeKind::Logical(kind), Length::Expr(size)) => {
            *kind = Some(*size);
        }
        (TypeKind::Complex(kind), Length::Expr(size)) => *kind = Some(super::types::halved(*size)),
        _ => return None,
    }
    Some(())
}
