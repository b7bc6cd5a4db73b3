//! The statements after the CONTAINS of a derived type.

use chumsky::prelude::*;

use super::declaration::generic_name;
use super::token::*;
use crate::ast::*;
use crate::parse::piece::Piece;

/// A keyword, with the name in parentheses that PASS may have.
type BindingAttribute = (Name, Option<Name>);

pub fn statement<'a>() -> Rule<'a, Piece> {
    let attributes = many(after(quiet(","), name().then(optional(parenthesized(name()))).boxed()));
    let bound = list(name().then(optional(after(symbol("=>"), name()))).boxed());
    let specifics = group((optional(parenthesized(name())), attributes.clone(), after_optional("::", bound))).map(
        |(interface, attributes, bound)| {
            let one =
                |(name, procedure): (Name, Option<Name>)| specific(name, procedure.or(interface.clone()), &attributes);
            Piece::Bindings(bound.into_iter().map(one).collect())
        },
    );
    let generic = group((attributes, after(symbol("::"), generic_name()), after(symbol("=>"), names())))
        .map(|(_, name, specifics)| Piece::Bindings(vec![Binding::Generic { name, specifics }]));
    let finalizers =
        after_optional("::", names()).map(|names| Piece::Bindings(names.into_iter().map(Binding::Final).collect()));
    statements(vec![("procedure", specifics.boxed()), ("generic", generic.boxed()), ("final", finalizers.boxed())])
}

fn specific(name: Name, procedure: Option<Name>, attributes: &[BindingAttribute]) -> Binding {
    let find = |word: &str| attributes.iter().find(|(keyword, _)| keyword.text == word);
    let passing = match find("pass") {
        Some((_, Some(dummy))) => Passing::Named(dummy.clone()),
        _ if find("nopass").is_some() => Passing::Nothing,
        _ => Passing::First,
    };
    Binding::Specific(SpecificBinding {
        procedure: procedure.unwrap_or_else(|| name.clone()),
        name,
        passing,
        is_deferred: find("deferred").is_some(),
        is_overridable: find("non_overridable").is_none(),
        access: find("private").map(|_| Access::Private).or(find("public").map(|_| Access::Public)),
    })
}
