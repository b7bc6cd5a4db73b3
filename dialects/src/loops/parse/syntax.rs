//! The grammar of one line of the loop IR's text. Names are not yet looked up.

use std::str::FromStr;

use chumsky::pratt::{infix, left, prefix};
use chumsky::prelude::*;

use crate::loops::{Comparison, Op, Scalar};

#[derive(Clone, Debug)]
pub enum Term {
    /// With no type, it takes that of the operands beside it.
    Int(i64, Option<Scalar>),
    Real(f64, Scalar),
    Name(String),
    Address(String),
    Symbol(String),
    Operator(Op, Vec<Term>),
    Applied(Box<Applied>),
}

/// `name[table](operands)`: an operation, or an access with what may follow one.
#[derive(Clone, Debug)]
pub struct Applied {
    pub name: String,
    pub table: Vec<Term>,
    pub operands: Vec<Term>,
    pub offset: i64,
    pub ty: Option<String>,
    pub role: Option<String>,
    pub mask: Option<Term>,
    pub streams: bool,
}

/// The words of each item in square brackets.
pub type Notes = Vec<Vec<String>>;

/// An extent, a lower bound and a stride.
pub type DimText = (Option<Term>, Term, Term);

#[derive(Clone, Debug)]
pub struct ViewText {
    pub name: String,
    pub dims: Vec<DimText>,
    pub element_bytes: i64,
    pub base: Term,
    pub notes: Notes,
}

#[derive(Clone, Debug)]
pub enum Line {
    Global {
        symbol: String,
        is_constant: bool,
        notes: Notes,
    },
    Procedure {
        name: String,
        symbol: String,
        parameters: Vec<(String, String)>,
        results: Vec<String>,
        notes: Notes,
    },
    Vars {
        ty: String,
        names: Vec<String>,
    },
    Object(String, Notes),
    View(ViewText),
    Assign(Term, Term),
    Call {
        results: Vec<String>,
        callee: Term,
        arguments: Vec<Term>,
        notes: Notes,
    },
    For {
        counter: String,
        start: Term,
        end: Term,
        step: Option<Term>,
        notes: Notes,
    },
    /// A keyword or two, and any expressions: `if`, `return`, `end for` and the like.
    Command(String, Vec<Term>),
    Label(String),
}

type Text<'a, T> = Boxed<'a, 'a, &'a str, T, extra::Err<Rich<'a, char>>>;

fn mark<'a>(text: &'static str) -> Text<'a, ()> {
    just(text).padded().ignored().boxed()
}

fn keyword<'a>(word: &'static str) -> Text<'a, ()> {
    name().filter(move |found| found == word).ignored().labelled(word).boxed()
}

fn run_of<'a>(belongs: fn(&char) -> bool) -> Text<'a, &'a str> {
    any().filter(belongs).repeated().at_least(1).to_slice().boxed()
}

fn name<'a>() -> Text<'a, String> {
    let word = run_of(|c| c.is_ascii_alphanumeric() || "_.'".contains(*c));
    word.filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()))
        .map(str::to_owned)
        .padded()
        .labelled("a name")
        .boxed()
}

/// A symbol, or a word of a note.
fn word<'a>() -> Text<'a, String> {
    run_of(|c| !c.is_whitespace() && !"(),:[]{}".contains(*c)).map(str::to_owned).padded().boxed()
}

fn list<'a, T: 'a>(item: Text<'a, T>) -> Text<'a, Vec<T>> {
    item.separated_by(mark(",")).collect().boxed()
}

fn in_parentheses<'a, T: 'a>(item: Text<'a, T>) -> Text<'a, Vec<T>> {
    list(item).delimited_by(mark("("), mark(")")).boxed()
}

fn note_list<'a>() -> Text<'a, Notes> {
    list(word().repeated().at_least(1).collect().boxed())
}

fn notes<'a>() -> Text<'a, Notes> {
    note_list().delimited_by(mark("["), mark("]")).or_not().map(Option::unwrap_or_default).boxed()
}

fn integer<'a>() -> Text<'a, i64> {
    let digits = just('-').or_not().then(text::digits(10)).to_slice();
    digits
        .try_map(|text: &str, span| text.parse().map_err(|_| Rich::custom(span, "this number is too large")))
        .padded()
        .boxed()
}

/// `7`, `7_i32`, `0.5`, `0.5f`, `1e-9`, `inf`, or `nan_` and its bits.
fn number<'a>() -> Text<'a, Term> {
    let start = choice((text::digits(10).ignored(), just("inf").ignored(), just("nan_").ignored()));
    let rest = choice((
        just("e-").ignored(),
        any().filter(|c: &char| c.is_ascii_alphanumeric() || "_.".contains(*c)).ignored(),
    ));
    let text = just('-').or_not().then(start).then(rest.repeated()).to_slice();
    text.try_map(|text, span| literal(text).ok_or_else(|| Rich::custom(span, "this is no number"))).padded().boxed()
}

fn literal(text: &str) -> Option<Term> {
    if let Some((bits, scalar)) = text.strip_prefix("nan_").and_then(|rest| rest.split_once('_')) {
        return Some(Term::Real(f64::from_bits(u64::from_str_radix(bits, 16).ok()?), scalar.parse().ok()?));
    } else if let Some((digits, scalar)) = text.split_once('_') {
        return Some(Term::Int(digits.parse().ok()?, Some(scalar.parse().ok()?)));
    }
    let single = || Some(Term::Real(f32::from_str(text.strip_suffix('f')?).ok()?.into(), Scalar::F32));
    let double = || f64::from_str(text).ok().map(|value| Term::Real(value, Scalar::F64));
    text.parse().ok().map(|value| Term::Int(value, None)).or_else(double).or_else(single)
}

fn applied<'a>(term: Text<'a, Term>) -> Text<'a, Term> {
    let table = number().repeated().collect().delimited_by(mark("["), mark("]"));
    let tail = group((
        just('@').ignore_then(integer()).or_not(),
        just(':').ignore_then(name()).or_not(),
        mark("~").ignore_then(name()).or_not(),
        term.clone().delimited_by(mark("{"), mark("}")).or_not(),
        keyword("streaming").or_not(),
    ));
    let build = |(name, table, operands, tail): (_, Option<_>, _, (Option<_>, _, _, _, Option<()>))| {
        let (offset, ty, role, mask, streams) = tail;
        let (table, offset, streams) = (table.unwrap_or_default(), offset.unwrap_or(0), streams.is_some());
        Term::Applied(Box::new(Applied { name, table, operands, offset, ty, role, mask, streams }))
    };
    group((name(), table.or_not(), in_parentheses(term), tail)).map(build).boxed()
}

fn term<'a>() -> Text<'a, Term> {
    use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
    let one_of = |options: &[(&'static str, Op)]| {
        choice(Vec::from_iter(options.iter().map(|(text, op)| mark(text).to(op.clone())))).boxed()
    };
    let comparisons = [("==", Eq), ("/=", Ne), ("<=", Le), (">=", Ge), ("<", Lt), (">", Gt)];
    recursive(|term| {
        let term = term.boxed();
        let atom = choice((
            number(),
            applied(term.clone()),
            name().map(Term::Name),
            mark("&").ignore_then(name()).map(Term::Address),
            mark("@").ignore_then(word()).map(Term::Symbol),
            term.delimited_by(mark("("), mark(")")),
        ));
        let binary = |power, op: Text<'a, Op>| {
            infix(left(power), op, |left, op, right, _| Term::Operator(op, vec![left, right]))
        };
        let sign = number().not().ignore_then(one_of(&[("-", Op::Neg), ("!", Op::Not)]));
        atom.boxed().pratt((
            binary(1, one_of(&[("|", Op::Or)])),
            binary(2, one_of(&[("&", Op::And)])),
            binary(3, one_of(&comparisons.map(|(text, comparison)| (text, Op::Compare(comparison))))),
            binary(4, one_of(&[("+", Op::Add), ("-", Op::Sub)])),
            binary(5, one_of(&[("*", Op::Mul), ("/ ", Op::Div)])),
            prefix(6, sign, |op, value, _| Term::Operator(op, vec![value])),
        ))
    })
    .boxed()
}

fn declaration<'a>(term: &Text<'a, Term>) -> Text<'a, Line> {
    let symbol = mark("@").ignore_then(word());
    let kind = keyword("global").to(false).or(keyword("constant").to(true));
    let global = group((kind, symbol.clone(), mark(":").ignore_then(note_list())))
        .map(|(is_constant, symbol, notes)| Line::Global { symbol, is_constant, notes });
    let parameters = in_parentheses(name().then_ignore(mark(":")).then(name()).boxed());
    let results = mark("->").ignore_then(list(name())).or_not().map(Option::unwrap_or_default);
    let procedure = group((keyword("procedure").ignore_then(word()), symbol, parameters, results, notes()))
        .map(|(name, symbol, parameters, results, notes)| Line::Procedure { name, symbol, parameters, results, notes });
    let vars = keyword("var").ignore_then(name()).then_ignore(mark(":")).then(list(name()));
    let extent = mark("*").to(None).or(term.clone().map(Some));
    let dim = group((extent, keyword("from").ignore_then(term.clone()), keyword("by").ignore_then(term.clone())));
    let size = integer().delimited_by(keyword("of"), keyword("bytes"));
    let view = group((name(), in_parentheses(dim.boxed()), size, keyword("at").ignore_then(term.clone()), notes()))
        .map(|(name, dims, element_bytes, base, notes)| {
            Line::View(ViewText { name, dims, element_bytes, base, notes })
        });
    choice((
        global,
        procedure,
        vars.map(|(ty, names)| Line::Vars { ty, names }),
        keyword("object").ignore_then(name()).then(notes()).map(|(name, notes)| Line::Object(name, notes)),
        keyword("view").ignore_then(view),
    ))
    .boxed()
}

pub fn line<'a>() -> Text<'a, Line> {
    let term = term();
    let callee =
        choice((mark("@").ignore_then(word()).map(Term::Symbol), term.clone().delimited_by(mark("("), mark(")"))));
    let results = list(name()).then_ignore(mark("=")).or_not().map(Option::unwrap_or_default);
    let call = group((results, keyword("call").ignore_then(callee), in_parentheses(term.clone()), notes()))
        .map(|(results, callee, arguments, notes)| Line::Call { results, callee, arguments, notes });
    let range = group((
        keyword("for").ignore_then(name()),
        mark("=").ignore_then(term.clone()),
        keyword("to").ignore_then(term.clone()),
        keyword("by").ignore_then(term.clone()).or_not(),
        notes(),
    ));
    let two_words = choice((keyword("end"), keyword("store"), keyword("then"))).then(name()).to_slice();
    let command = two_words.map(|words: &str| words.trim().to_owned()).or(name()).then(list(term.clone()));
    let whole = |line: Text<'a, Line>| line.then_ignore(end()).boxed();
    choice((
        whole(declaration(&term)),
        whole(call.boxed()),
        whole(range.map(|(counter, start, end, step, notes)| Line::For { counter, start, end, step, notes }).boxed()),
        whole(command.map(|(words, terms)| Line::Command(words, terms)).boxed()),
        whole(name().then_ignore(mark(":")).map(Line::Label).boxed()),
        whole(
            term.clone().then_ignore(mark("=")).then(term).map(|(target, value)| Line::Assign(target, value)).boxed(),
        ),
    ))
    .boxed()
}
