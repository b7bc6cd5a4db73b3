//! `fhoist explain`: the source, annotated with what was done to each loop and what prevented more.

mod note;

use std::collections::BTreeSet;

use fhoist_frontend::source::Sources;
use fhoist_frontend::{Diagnostic, Span};
use fhoist_lowering::Outcome;
use fhoist_lowering::backend::Stage;
use serde_json::{Value, json};

use crate::cli::{Flags, Word};
use crate::compile::Unit;
use crate::settings::Settings;
use crate::source_loops::SourceLoops;
use crate::tool::{self, Format};
use crate::{Error, compare};
use note::{Author, Note};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The form of the report
    #[arg(long, default_value = "text")]
    format: Format,
    /// Also give each nest's plan, and the reasons of the transforms that seldom apply
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args, words: &[Word]) -> Result<(), Error> {
    let source = tool::only_source(&args.flags)?;
    let mut settings = Settings::resolve(tool::infer_target(&args.flags), words.to_vec())?;
    settings.options.line_tables = true;
    settings.options.gives_all_reasons = args.all;
    let mut unit = Unit::read_with_fallback(source, &settings)?;
    unit.optimize(&settings)?;
    let llvm = unit.generate(&settings, Stage::Llvm)?;
    let as_written = tool::read_as_written(source, &settings)?;
    let spills = compare::spills(&as_written, &llvm, &unit.generate(&settings, Stage::Asm)?, &settings);
    let notes = note::gather(&unit, &SourceLoops::new(&as_written.module, &as_written.sources), &llvm.remarks, &spills);

    tool::print(&match args.format {
        Format::Text if notes.is_empty() => format!("{}: there is nothing to remark on\n", source.display()),
        Format::Text => annotate(&notes, &unit.sources),
        Format::Json => {
            tool::json(&json!({ "remarks": notes.iter().map(|note| to_json(note, &unit.sources)).collect::<Vec<_>>() }))
        }
    })
}

/// One report for each statement.
fn annotate(notes: &[Note], sources: &Sources) -> String {
    let statements = notes.chunk_by(|a, b| (a.span.file, a.span.start) == (b.span.file, b.span.start));
    statements.map(|notes| diagnostic(notes).render(sources, tool::coloring())).collect()
}

fn diagnostic(notes: &[Note]) -> Diagnostic {
    let span = notes[0].span;
    let headings: BTreeSet<_> = notes.iter().map(|note| (note.outcome, note.author, heading(note))).collect();
    let headings: Vec<_> = headings.into_iter().map(|(_, _, heading)| heading).collect();
    let mut diagnostic = Diagnostic::remark(span, headings.join(", "));
    diagnostic.labels.extend(notes.iter().map(|note| (span, label(note, &note.message))));
    let related = notes.iter().flat_map(|note| note.related.iter().map(move |(span, text)| (*span, label(note, text))));
    diagnostic.labels.extend(BTreeSet::from_iter(related));
    let advice: BTreeSet<_> = notes.iter().filter_map(|note| note.advice.as_deref()).collect();
    diagnostic.help = (!advice.is_empty()).then(|| Vec::from_iter(advice).join("; "));
    diagnostic
}

/// The author is left out where the text names it, as "vectorized" and "not fused" do.
fn label(note: &Note, text: &str) -> String {
    let name = note.author.name();
    let speaks_for_itself = note.author == Author::Fallback || text.trim_start_matches("not ").starts_with(&name);
    if speaks_for_itself { text.into() } else { format!("{name}: {text}") }
}

fn heading(note: &Note) -> String {
    match (note.author, note.outcome) {
        (Author::Fallback, _) => "left to the host".into(),
        (Author::RegisterAllocator, _) => "short of registers".into(),
        (author, Outcome::Applied) => author.name(),
        (author, Outcome::Declined) => format!("no {}", author.name()),
    }
}

fn to_json(note: &Note, sources: &Sources) -> Value {
    let at = |span: Span, message: &str| {
        let place = sources.locate(span);
        json!({ "file": place.path.to_string_lossy(), "line": place.line, "column": place.column, "message": message })
    };
    let mut value = at(note.span, &note.message);
    value["pass"] = note.author.name().into();
    value["applied"] = (note.outcome == Outcome::Applied).into();
    value["related"] = note.related.iter().map(|(span, message)| at(*span, message)).collect();
    value["advice"] = note.advice.clone().into();
    value
}
