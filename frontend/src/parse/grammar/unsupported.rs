//! Valid statements that only the host compiles. They are parsed just far enough to know their names and jumps.

use chumsky::prelude::*;

use super::declaration::loose_list;
use super::entity::shaped_name;
use super::expression::Parts;
use super::header::{dummies, suffixes};
use super::token::*;
use crate::ast::*;
use crate::parse::piece::{EndKind, Opener, Piece};

/// Those that take a control list in parentheses, a list of items, or both.
const CONTROLLED: [(&str, &str); 10] = [
    ("wait", "WAIT statement"),
    ("sync all", "SYNC ALL statement"),
    ("sync images", "SYNC IMAGES statement"),
    ("sync memory", "SYNC MEMORY statement"),
    ("sync team", "SYNC TEAM statement"),
    ("event post", "EVENT POST statement"),
    ("event wait", "EVENT WAIT statement"),
    ("form team", "FORM TEAM statement"),
    ("lock", "LOCK statement"),
    ("unlock", "UNLOCK statement"),
];

/// Those that take only a list of items.
const LISTING: [(&str, &str); 2] = [("pause", "PAUSE statement"), ("fail image", "FAIL IMAGE statement")];

pub fn actions<'a>(parts: &Parts<'a>) -> Vec<(&'static str, Rule<'a, StatementKind>)> {
    let items = after_optional(",", optional_list(parts.argument.clone()));
    let both = parts.arguments.clone().then(items.clone());
    let controlled = whole(vec![both.map(|(control, items)| [control, items].concat()).boxed(), items.clone()]);
    let rule = |(keyword, construct), operands: &Rule<'a, Vec<Argument>>| {
        (keyword, operands.clone().map(move |operands| executable(construct, &operands).into()).boxed())
    };
    let controlled = CONTROLLED.map(|entry| rule(entry, &controlled));
    controlled.into_iter().chain(LISTING.map(|entry| rule(entry, &items))).collect()
}

fn executable(construct: &'static str, operands: &[Argument]) -> Unsupported {
    let mut statement = Unsupported::new(construct, Role::Executable);
    for operand in operands {
        operand.for_each_name(&mut |name| statement.mentions.push(name.clone()));
        statement.jumps.extend(operand.as_handler());
    }
    statement
}

pub fn openers<'a>(parts: &Parts<'a>) -> Vec<(&'static str, Rule<'a, Opener>)> {
    let associate_name = optional(quiet_name().then_ignore(quiet("=>")).boxed());
    let selector = parenthesized(associate_name.then(parts.argument.clone()).boxed());
    let select = |construct| {
        let open = move |(name, selector): (Option<Name>, Argument)| {
            let enclosure = match &selector.value {
                ArgumentValue::Expr(selector) => {
                    Enclosure::Selection { selector: selector.clone(), guards: Vec::new() }
                }
                _ => Enclosure::Unknown,
            };
            let statement =
                Unsupported { declares: Vec::from_iter(name), enclosure, ..executable(construct, &[selector]) };
            Opener::Unsupported(EndKind::Select, Box::new(statement))
        };
        selector.clone().map(open).boxed()
    };
    let block = |construct, role, end, words: Rule<'a, Vec<Name>>| {
        let open = move |mentions| Unsupported { mentions, ..Unsupported::new(construct, role) };
        words.map(move |mentions| Opener::Unsupported(end, Box::new(open(mentions)))).boxed()
    };
    let structure = after(ahead(|text| text.starts_with(b"/")), remaining_words());
    vec![
        ("select type", select("SELECT TYPE construct")),
        ("select rank", select("SELECT RANK construct")),
        ("critical", block("CRITICAL construct", Role::Executable, EndKind::Critical, or_default(group_words()))),
        ("change team", block("CHANGE TEAM construct", Role::Executable, EndKind::Team, group_words())),
        ("structure", block("STRUCTURE", Role::Specification, EndKind::Structure, structure)),
        ("union", block("UNION", Role::Specification, EndKind::Union, just_value(Vec::new()))),
        ("map", block("MAP", Role::Specification, EndKind::Map, just_value(Vec::new()))),
    ]
}

fn declaring(construct: &'static str, role: Role, declares: Vec<Name>, mentions: Vec<Name>) -> Unsupported {
    Unsupported { declares, mentions, ..Unsupported::new(construct, role) }
}

pub fn specification<'a>(parts: &Parts<'a>) -> Rule<'a, Piece> {
    let namelist = loose_list(between("/", name(), "/").then(names()).boxed()).map(|groups| {
        let (groups, members): (_, Vec<_>) = groups.into_iter().unzip();
        declaring("NAMELIST statement", Role::Specification, groups, members.concat())
    });
    let pair = parenthesized(name().then(after(symbol(","), shaped_name(parts))).boxed());
    let cray_pointers = list(pair).map(|pairs| {
        let mut bounds = Vec::new();
        for shape in pairs.iter().filter_map(|(_, pointee)| pointee.shape.as_ref()) {
            shape.for_each_name(&mut |name| bounds.push(name.clone()));
        }
        let names = pairs.into_iter().flat_map(|(pointer, pointee)| [pointer, pointee.name]).collect();
        declaring("Cray pointer", Role::Specification, names, bounds)
    });
    let record = between("/", name(), "/").then(list(shaped_name(parts))).map(|(structure, entities)| {
        let names = entities.into_iter().map(|entity| entity.name).collect();
        declaring("RECORD statement", Role::Specification, names, vec![structure])
    });
    let generic = after(quiet(","), words(&[("public", ()), ("private", ())])).ignore_then(remaining_words());
    let rules = statements(vec![
        ("entry", entry(parts)),
        ("namelist", namelist.boxed()),
        ("pointer", cray_pointers.boxed()),
        ("record", record.boxed()),
        (
            "generic",
            generic.map(|names| declaring("GENERIC statement", Role::Specification, Vec::new(), names)).boxed(),
        ),
    ]);
    rules.map(|statement| Piece::Statement(statement.into())).boxed()
}

fn entry<'a>(parts: &Parts<'a>) -> Rule<'a, Unsupported> {
    let build = |(name, dummies, (result, _)): (Name, Vec<Dummy>, (Option<Name>, _))| {
        let dummies = dummies.into_iter().filter_map(|dummy| match dummy {
            Dummy::Name(name) => Some(name),
            Dummy::AlternateReturn(_) => None,
        });
        declaring(
            "ENTRY statement",
            Role::Entry,
            std::iter::once(name).chain(dummies).chain(result).collect(),
            Vec::new(),
        )
    };
    group((name(), or_default(dummies()), suffixes(parts))).map(build).boxed()
}
