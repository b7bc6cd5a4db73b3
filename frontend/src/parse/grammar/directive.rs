//! OpenMP and compiler directives.

use chumsky::prelude::*;

use super::construct::reduction;
use super::declaration::variables_and_blocks;
use super::expression::Parts;
use super::token::*;

use crate::ast::*;
use crate::parse::piece::{Directive, Piece, Reach};

/// Those that matter: loop hints, and those that change how a procedure is called. Any other fails to parse.
pub fn vendor<'a>() -> Rule<'a, Piece> {
    let hint = |spelling, kind: LoopDirectiveKind| {
        quiet(spelling).then(remaining_words()).map(move |_| Piece::LoopHint(kind.clone())).boxed()
    };
    let unsupported = |spelling, construct| {
        let statement = move |mentions| Unsupported { mentions, ..Unsupported::new(construct, Role::Specification) };
        after(quiet(spelling), remaining_words()).map(move |words| Piece::Statement(statement(words).into())).boxed()
    };
    let unchecked = |start: Rule<'a, ()>, construct| {
        let statement = move |declares| Unsupported { declares, ..Unsupported::new(construct, Role::Specification) };
        after(start, names()).map(move |dummies| Piece::Statement(statement(dummies).into())).boxed()
    };
    let ignore_tkr = quiet("dir$ignore_tkr").then_ignore(optional(group_words())).boxed();
    let sentinel = first(vec![quiet("gcc$"), quiet("dir$"), quiet("dec$")]);
    first(vec![
        // gfortran ignores `!DIR$ IVDEP`, so programs in which it is false work there.
        after(quiet("gcc$"), hint("ivdep", LoopDirectiveKind::Ivdep)),
        after(sentinel, hint("novector", LoopDirectiveKind::NoVector)),
        to_end(unchecked(quiet("gcc$attributesno_arg_check::"), "NO_ARG_CHECK directive")),
        to_end(unchecked(ignore_tkr, "IGNORE_TKR directive")),
        unsupported("gcc$attributes", "ATTRIBUTES directive"),
        unsupported("dir$ignore_tkr", "IGNORE_TKR directive"),
    ])
}

const LOOP_DIRECTIVES: &[&str] = &[
    "do",
    "do simd",
    "simd",
    "loop",
    "tile",
    "unroll",
    "parallel do",
    "parallel do simd",
    "parallel loop",
    "taskloop",
    "taskloop simd",
    "master taskloop",
    "master taskloop simd",
    "masked taskloop",
    "masked taskloop simd",
    "parallel master taskloop",
    "parallel master taskloop simd",
    "parallel masked taskloop",
    "parallel masked taskloop simd",
    "distribute",
    "distribute simd",
    "distribute parallel do",
    "distribute parallel do simd",
    "teams loop",
    "teams distribute",
    "teams distribute simd",
    "teams distribute parallel do",
    "teams distribute parallel do simd",
    "target simd",
    "target parallel do",
    "target parallel do simd",
    "target parallel loop",
    "target teams loop",
    "target teams distribute",
    "target teams distribute simd",
    "target teams distribute parallel do",
    "target teams distribute parallel do simd",
];

const BLOCK_DIRECTIVES: &[&str] = &[
    "parallel",
    "workshare",
    "parallel workshare",
    "single",
    "master",
    "masked",
    "critical",
    "ordered",
    "sections",
    "parallel sections",
    "parallel master",
    "parallel masked",
    "scope",
    "task",
    "taskgroup",
    "teams",
    "target",
    "target data",
    "target parallel",
    "target teams",
];

const STANDALONE_DIRECTIVES: &[&str] =
    &["barrier", "taskwait", "taskyield", "target update", "target enter data", "target exit data"];

const DECLARATIVE_DIRECTIVES: &[&str] =
    &["declare simd", "declare target", "declare reduction", "declare mapper", "declare variant", "requires"];

pub fn openmp<'a>(parts: &Parts<'a>) -> Rule<'a, Piece> {
    let threadprivate = parenthesized(variables_and_blocks())
        .map(|(variables, blocks)| Declaration::ThreadPrivate { variables, blocks }.into());
    let directive = directive(parts);
    let unknown = remaining_words().map(|mentions| {
        Piece::Statement(Unsupported { mentions, ..Unsupported::new("OpenMP directive", Role::Executable) }.into())
    });
    let end = first(vec![quiet("end "), quiet("end")]);
    whole(vec![
        keyed(vec![("threadprivate", threadprivate.boxed())]),
        after(end, directive.clone()).map(Piece::OpenMpEnd).boxed(),
        directive.map(Piece::OpenMp).boxed(),
        directive_name().not().ignore_then(unknown).boxed(),
    ])
}

fn directive_name<'a>() -> Rule<'a, (&'static str, Reach)> {
    let groups = [
        (LOOP_DIRECTIVES, Reach::Loop),
        (BLOCK_DIRECTIVES, Reach::Block),
        (&["atomic"], Reach::Statement),
        (STANDALONE_DIRECTIVES, Reach::Standalone),
        (DECLARATIVE_DIRECTIVES, Reach::Declarative),
    ];
    let entries = groups.into_iter().flat_map(|(names, reach)| names.iter().map(move |&name| (name, (name, reach))));
    let mut table: Vec<_> = entries.collect();
    table.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    words(&table)
}

fn directive<'a>(parts: &Parts<'a>) -> Rule<'a, Directive> {
    let clauses = many(after_optional(",", clause(parts)));
    group((directive_name(), remaining_words().rewind(), or_default(group_words()), clauses))
        .map(|((name, reach), mentions, operands, clauses)| Directive { name, reach, operands, clauses, mentions })
        .boxed()
}

fn clause<'a>(parts: &Parts<'a>) -> Rule<'a, Clause> {
    use ClauseKind::*;
    let listing = |build: fn(Vec<Name>) -> ClauseKind| parenthesized(names()).map(build).boxed();
    let valued = |build: fn(Expr) -> ClauseKind| parts.condition().map(build).boxed();
    let stepped = parenthesized(names().then(optional(after(quiet(":"), parts.expression.clone()))).boxed());
    let sharing = words(&[
        ("shared", Sharing::Shared),
        ("private", Sharing::Private),
        ("firstprivate", Sharing::FirstPrivate),
        ("none", Sharing::None),
    ]);
    let known = keyed(vec![
        ("private", listing(Private)),
        ("firstprivate", listing(FirstPrivate)),
        ("lastprivate", listing(LastPrivate)),
        ("shared", listing(Shared)),
        ("default", parenthesized(sharing).map(Default).boxed()),
        ("reduction", parenthesized(reduction()).map(|(operator, names)| Reduction(operator, names)).boxed()),
        ("collapse", valued(Collapse)),
        ("schedule", schedule(parts)),
        ("nowait", just_value(NoWait)),
        ("if", parenthesized(after_optional("parallel:", parts.expression.clone())).map(If).boxed()),
        ("num_threads", valued(NumThreads)),
        ("safelen", valued(SafeLen)),
        ("simdlen", valued(SimdLen)),
        ("linear", stepped.clone().map(|(names, step)| Linear(names, step)).boxed()),
        ("aligned", stepped.map(|(names, _)| Aligned(names)).boxed()),
    ]);
    let other = quiet_name().then(or_default(group_words())).map(|(name, mentions)| Other { name, mentions });
    known.or(other).map_with(|kind, matched| Clause { kind, span: span(matched) }).boxed()
}

fn schedule<'a>(parts: &Parts<'a>) -> Rule<'a, ClauseKind> {
    let kind = words(&[
        ("static", Schedule::Static),
        ("dynamic", Schedule::Dynamic),
        ("guided", Schedule::Guided),
        ("auto", Schedule::Auto),
        ("runtime", Schedule::Runtime),
    ]);
    parenthesized(kind.then(optional(after(quiet(","), parts.expression.clone()))).boxed())
        .map(|(kind, chunk)| ClauseKind::Schedule(kind, chunk))
        .boxed()
}
