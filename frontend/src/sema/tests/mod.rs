//! Tests of the analysis, from Fortran text.

mod constants;
mod tree;

use std::collections::BTreeSet;
use std::path::Path;

use super::{Analysis, Options, analyze};
use crate::source::{OpenMpMode, SourceOptions, Sources};
use crate::typed::{Program, Variable};
use crate::{DiagnosticKind, parse};

fn analyzed(text: &str, options: &Options) -> (Analysis, Sources) {
    let path = Path::new("test.f90");
    let mut sources = Sources::default();
    let file = sources.add(path, text);
    let form = SourceOptions { openmp: OpenMpMode::On, ..SourceOptions::for_path(path).unwrap() };
    let parsed = parse::parse(&mut sources, file, &form);
    assert_eq!(parsed.diagnostics, [], "in:\n{text}");
    (analyze(&parsed.file, &mut sources, options), sources)
}

/// The tree of a text that is right and inside the subset.
fn typed(text: &str, options: &Options) -> Program {
    let (analysis, _) = analyzed(text, options);
    assert_eq!(analysis.diagnostics, [], "in:\n{text}");
    analysis.program
}

fn variable<'p>(program: &'p Program, name: &str) -> &'p Variable {
    program.variables.iter().find(|variable| variable.name == name).unwrap()
}

/// Each file in `messages/` must draw exactly the messages that its `!> kind: message` comments give, on their lines.
#[test]
fn messages_are_those_in_the_comments() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/sema/tests/messages");
    let (mut expected, mut found) = (BTreeSet::new(), BTreeSet::new());
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let (name, text) = (path.file_name().unwrap().display(), std::fs::read_to_string(&path).unwrap());
        for (number, line) in (1..).zip(text.lines()) {
            expected.extend(line.split(" !> ").skip(1).map(|message| format!("{name}:{number}: {message}")));
        }
        let options = Options { threaded_do_concurrent: text.contains("on one thread"), ..Options::default() };
        let (analysis, sources) = analyzed(&text, &options);
        found.extend(analysis.diagnostics.iter().map(|diagnostic| {
            let kind = if diagnostic.kind == DiagnosticKind::Error { "error: " } else { "" };
            format!("{name}:{}: {kind}{}", sources.locate(diagnostic.span).line, diagnostic.message)
        }));
    }
    let differences: Vec<_> = (expected.difference(&found).map(|line| format!("missing {line}")))
        .chain(found.difference(&expected).map(|line| format!("unexpected {line}")))
        .collect();
    assert!(!expected.is_empty() && differences.is_empty(), "\n{}", differences.join("\n"));
}
