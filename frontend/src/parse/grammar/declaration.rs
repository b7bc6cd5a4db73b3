//! Specification statements.

use chumsky::prelude::*;

use super::entity::{self, attribute, bind, data_values};
use super::expression::{Parts, defined_operator, intrinsic_operator};
use super::token::*;
use super::types;
use crate::ast::*;
use crate::parse::piece::Piece;

pub fn statement<'a>(parts: &Parts<'a>) -> Rule<'a, Piece> {
    let declarations = statements(vec![
        ("use", use_statement()),
        ("import", import()),
        ("implicit none", implicit_none()),
        ("implicit", implicit(parts)),
        ("parameter", parameter(parts)),
        ("public", access(Access::Public)),
        ("private", access(Access::Private)),
        ("common", common(parts)),
        ("equivalence", list(parenthesized(list(parts.designator.clone()))).map(Declaration::Equivalence).boxed()),
        ("data", data(parts)),
        ("generic", generic()),
    ]);
    let declarations = whole(vec![type_declaration(parts), declarations, attribute_statement(parts)]);
    let entities = list(entity::entity(parts));
    let pieces = statements(vec![
        ("save", with_common_blocks(just_value(Attribute::Save))),
        ("bind", with_common_blocks(bind(parts).map(Attribute::Bind).boxed())),
        ("type", derived_type(parts)),
        ("sequence", empty().map(|()| Piece::Sequence).boxed()),
        ("interface", optional(generic_name()).map(|name| Piece::Interface { name, is_abstract: false }).boxed()),
        ("abstract interface", empty().map(|()| Piece::Interface { name: None, is_abstract: true }).boxed()),
        ("module procedure", after_optional("::", names()).map(Piece::Procedures).boxed()),
        ("procedure", after_optional("::", names()).map(Piece::Procedures).boxed()),
        ("enumerator", after_optional("::", entities).map(Piece::Enumerators).boxed()),
        ("enum", symbol(",bind(c)").map(|()| Piece::Enum).boxed()),
    ]);
    first(vec![declarations.map(Piece::from).boxed(), pieces])
}

fn type_declaration<'a>(parts: &Parts<'a>) -> Rule<'a, Declaration> {
    let type_spec = first(vec![parts.declared_type.clone(), types::procedure(&parts.declared_type)]);
    let attributes = many(after(quiet(","), attribute(parts))).then_ignore(symbol("::")).boxed();
    // FORTRAN 77 allows a comma after the length in `character*8, name`.
    let starred = after(ahead(|text| text.starts_with(b"character*")), parts.declared_type.clone());
    let with_comma = starred.then(quiet(",").to(Vec::new()));
    let entities = list(entity::entity(parts));
    let heads = [type_spec.then(or_default(attributes)).boxed(), with_comma.boxed()];
    whole(heads.map(|head| head.then(entities.clone()).boxed()).into())
        .map(|((type_spec, attributes), entities)| {
            Declaration::Entities(Entities { type_spec: Some(type_spec), attributes, entities })
        })
        .boxed()
}

fn with_attributes(attributes: Vec<Attribute>, entities: Vec<Entity>) -> Declaration {
    Declaration::Entities(Entities { type_spec: None, attributes, entities })
}

fn attribute_statement<'a>(parts: &Parts<'a>) -> Rule<'a, Declaration> {
    let attributes = first(vec![
        words(&[("dimension", Vec::new()), ("codimension", vec![Attribute::Codimension])]),
        entity::plain_attribute().map(|attribute| vec![attribute]).boxed(),
    ]);
    let entities = after_optional("::", list(entity::shaped_name(parts)));
    attributes.then(entities).map(|(attributes, entities)| with_attributes(attributes, entities)).boxed()
}

/// A name, or `/block/`.
enum Listed {
    Variable(Name),
    Block(Name),
}

/// Variables and common blocks, in that order.
pub fn variables_and_blocks<'a>() -> Rule<'a, (Vec<Name>, Vec<Name>)> {
    let item = name().map(Listed::Variable).or(between("/", name(), "/").map(Listed::Block)).boxed();
    let sort = |items| {
        let (mut variables, mut blocks) = (Vec::new(), Vec::new());
        for item in items {
            match item {
                Listed::Variable(name) => variables.push(name),
                Listed::Block(name) => blocks.push(name),
            }
        }
        (variables, blocks)
    };
    optional_list(item).map(sort).boxed()
}

fn with_common_blocks<'a>(attribute: Rule<'a, Attribute>) -> Rule<'a, Piece> {
    let build = |(attribute, (variables, blocks)): (Attribute, (Vec<Name>, Vec<Name>))| {
        let mut declarations = Vec::new();
        if blocks.is_empty() || !variables.is_empty() {
            let entities = variables.into_iter().map(entity::bare).collect();
            declarations.push(with_attributes(vec![attribute.clone()], entities));
        }
        if !blocks.is_empty() {
            declarations.push(Declaration::CommonAttribute { attribute, blocks });
        }
        Piece::Declarations(declarations)
    };
    attribute.then(after_optional("::", variables_and_blocks())).map(build).boxed()
}

fn parameter<'a>(parts: &Parts<'a>) -> Rule<'a, Declaration> {
    let constant = name().then(after(equals(), parts.expression.clone())).map_with(|(name, value), matched| Entity {
        initializer: Some(Initializer::Value(value)),
        span: span(matched),
        ..entity::bare(name)
    });
    let constants = list(constant.boxed());
    first(vec![parenthesized(constants.clone()), constants])
        .map(|entities| with_attributes(vec![Attribute::Parameter], entities))
        .boxed()
}

pub fn generic_name<'a>() -> Rule<'a, GenericName> {
    let binary = scan(intrinsic_operator).or(defined_operator().map(BinaryOperator::Defined));
    let operator = first(vec![
        binary.map_with(|operator, matched| GenericName::Operator(operator, span(matched))).boxed(),
        quiet(".not.").map_with(|(), matched| GenericName::UnaryOperator(UnaryOperator::Not, span(matched))).boxed(),
        expected("an operator"),
    ]);
    let input_output = parenthesized(name()).map_with(|_, matched| GenericName::InputOutput(span(matched))).boxed();
    let special = keyed(vec![
        ("operator", parenthesized(operator)),
        ("assignment", symbol("(=)").map_with(|(), matched| GenericName::Assignment(span(matched))).boxed()),
        ("read", input_output.clone()),
        ("write", input_output),
    ]);
    special.or(name().map(GenericName::Name)).boxed()
}

fn use_statement<'a>() -> Rule<'a, Declaration> {
    let nature = words(&[("intrinsic", ModuleNature::Intrinsic), ("non_intrinsic", ModuleNature::NonIntrinsic)]);
    let item = generic_name().then(optional(after(symbol("=>"), generic_name()))).map(|names| match names {
        (local, Some(name)) => UseItem { local: Some(local), name },
        (name, None) => UseItem { local: None, name },
    });
    let only = after(quiet("only:"), optional_list(item.clone().boxed())).map(|items| (true, items));
    let renames = list(item.filter(|item| item.local.is_some()).boxed()).map(|items| (false, items));
    let items = or_default(after(symbol(","), first(vec![only.boxed(), renames.boxed()])));
    group((optional(after(quiet(","), nature)), after_optional("::", name()), items))
        .map(|(nature, module, (only, items))| Declaration::Use(Use { module, nature, only, items }))
        .boxed()
}

fn import<'a>() -> Rule<'a, Declaration> {
    let all_or_none = after(quiet(","), words(&[("all", Vec::new()), ("none", Vec::new())]));
    first(vec![after(quiet(",only:"), names()), all_or_none, after_optional("::", optional_list(name()))])
        .map(Declaration::Import)
        .boxed()
}

fn implicit_none<'a>() -> Rule<'a, Declaration> {
    let is_external = words(&[("type", false), ("external", true)]);
    or_default(parenthesized(optional_list(is_external)))
        .map(|given| Declaration::ImplicitNone {
            types: given.is_empty() || given.contains(&false),
            externals: given.contains(&true),
        })
        .boxed()
}

fn implicit<'a>(parts: &Parts<'a>) -> Rule<'a, Declaration> {
    let range = scan(|text| match *text {
        [first @ b'a'..=b'z', b'-', last @ b'a'..=b'z', ..] => (first <= last).then_some((3, (first, last))),
        [letter @ b'a'..=b'z', ..] => Some((1, (letter, letter))),
        _ => None,
    });
    let letters = parenthesized(list(range.or(expected("letters in alphabetical order")).boxed()));
    let rule = types::implicit(&parts.expression, &parts.arguments).or(expected("a type")).then(letters);
    list(rule.map(|(type_spec, letters)| ImplicitRule { type_spec, letters }).boxed())
        .map(Declaration::Implicit)
        .boxed()
}

fn access<'a>(access: Access) -> Rule<'a, Declaration> {
    after_optional("::", optional_list(generic_name())).map(move |names| Declaration::Access { access, names }).boxed()
}

fn generic<'a>() -> Rule<'a, Declaration> {
    after(symbol("::"), generic_name())
        .then(after(symbol("=>"), names()))
        .map(|(name, procedures)| {
            Declaration::Interface(Interface { name: Some(name), is_abstract: false, bodies: Vec::new(), procedures })
        })
        .boxed()
}

/// One or more, where the commas between may be left out.
pub fn loose_list<'a, T: 'a>(item: Rule<'a, T>) -> Rule<'a, Vec<T>> {
    item.separated_by(optional(quiet(","))).at_least(1).collect().boxed()
}

fn common<'a>(parts: &Parts<'a>) -> Rule<'a, Declaration> {
    let block_name = or_default(between("/", optional(name()), "/"));
    let block = block_name.then(list(entity::shaped_name(parts))).map(|(name, members)| CommonBlock { name, members });
    loose_list(block.boxed()).map(Declaration::Common).boxed()
}

fn data<'a>(parts: &Parts<'a>) -> Rule<'a, Declaration> {
    let set = list(parts.primary.clone()).then(data_values(parts)).map(|(objects, values)| DataSet { objects, values });
    loose_list(set.boxed()).map(Declaration::Data).boxed()
}

#[derive(Clone)]
enum TypeAttribute {
    Access(Access),
    Abstract,
    Bind,
    Extends(Name),
}

fn derived_type<'a>(parts: &Parts<'a>) -> Rule<'a, Piece> {
    let attribute = keyed(vec![
        ("public", just_value(TypeAttribute::Access(Access::Public))),
        ("private", just_value(TypeAttribute::Access(Access::Private))),
        ("abstract", just_value(TypeAttribute::Abstract)),
        ("bind", bind(parts).to(TypeAttribute::Bind).boxed()),
        ("extends", parenthesized(name()).map(TypeAttribute::Extends).boxed()),
    ]);
    let attributes = many(after(quiet(","), attribute.or(expected("an attribute of a type")).boxed()));
    let build = |(attributes, name, parameters)| {
        let mut definition = DerivedType {
            name,
            access: None,
            extends: None,
            is_abstract: false,
            bind_c: false,
            sequence: false,
            private_components: false,
            parameters,
            components: Vec::new(),
            bindings: Vec::new(),
            private_bindings: false,
        };
        for attribute in attributes {
            match attribute {
                TypeAttribute::Access(access) => definition.access = Some(access),
                TypeAttribute::Abstract => definition.is_abstract = true,
                TypeAttribute::Bind => definition.bind_c = true,
                TypeAttribute::Extends(parent) => definition.extends = Some(parent),
            }
        }
        Piece::DerivedType(Box::new(definition))
    };
    group((attributes, after_optional("::", name()), or_default(parenthesized(names())))).map(build).boxed()
}
