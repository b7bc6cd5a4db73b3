//! One form for what the passes, LLVM and the fallback each say about a place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fhoist_frontend::source::Sources;
use fhoist_frontend::{Diagnostic, FileId, Span};
use fhoist_lowering::backend::{LlvmRemark, LlvmRemarkKind};
use fhoist_lowering::{Outcome, Pass, Remark};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub span: Span,
    pub author: Author,
    pub outcome: Outcome,
    pub message: String,
    pub related: Vec<(Span, String)>,
    pub advice: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    Fallback,
    Pass(Pass),
    LlvmVectorizer,
    RegisterAllocator,
}

impl Author {
    pub fn name(self) -> String {
        match self {
            Self::Fallback => "host".into(),
            Self::Pass(pass) => pass.to_string(),
            Self::LlvmVectorizer => "llvm-vectorize".into(),
            Self::RegisterAllocator => "llvm-regalloc".into(),
        }
    }
}

/// In the order of the source, each once: every version of a loop repeats its remarks.
pub fn gather(sources: &Sources, remarks: &[Remark], llvm: &[LlvmRemark], left_to_host: &[Diagnostic]) -> Vec<Note> {
    let mut notes: BTreeSet<_> = remarks.iter().map(from_pass).chain(left_to_host.iter().map(from_fallback)).collect();
    let from_llvm = llvm.iter().filter_map(|remark| from_llvm(remark, sources));
    let (spills, others): (Vec<_>, Vec<_>) = from_llvm.partition(|note| note.author == Author::RegisterAllocator);
    notes.extend(others);
    notes.extend(heaviest_spills(spills));

    // The scalar remainder of a vector loop, or its version for overlapping arrays, is no news.
    let is_vectorizer = |note: &Note| matches!(note.author, Author::Pass(Pass::Vectorize) | Author::LlvmVectorizer);
    let place = |note: &Note| (note.span.file, sources.locate(note.span).line);
    let vectorized = notes.iter().filter(|note| is_vectorizer(note) && note.outcome == Outcome::Applied);
    let vectorized: BTreeSet<_> = vectorized.map(place).collect();
    notes.retain(|note| {
        !(is_vectorizer(note) && note.outcome == Outcome::Declined && vectorized.contains(&place(note)))
    });
    notes.into_iter().collect()
}

fn from_pass(remark: &Remark) -> Note {
    let Remark { span, pass, outcome, message, related, advice } = remark.clone();
    Note { span, author: Author::Pass(pass), outcome, message, related, advice }
}

fn from_fallback(diagnostic: &Diagnostic) -> Note {
    let Diagnostic { message, span, labels, help, .. } = diagnostic.clone();
    Note { span, author: Author::Fallback, outcome: Outcome::Declined, message, related: labels, advice: help }
}

fn from_llvm(remark: &LlvmRemark, sources: &Sources) -> Option<Note> {
    let (author, outcome, message) = match remark.kind {
        LlvmRemarkKind::Vectorized => (Author::LlvmVectorizer, Outcome::Applied, remark.message.clone()),
        // These are loops that fhoist gave their final shape, and has spoken of.
        LlvmRemarkKind::NotVectorized if remark.message.contains("explicitly disabled") => return None,
        LlvmRemarkKind::NotVectorized => (Author::LlvmVectorizer, Outcome::Declined, remark.message.clone()),
        LlvmRemarkKind::Spills => (Author::RegisterAllocator, Outcome::Declined, spill_message(&remark.message)?),
    };
    Some(Note { span: locate(remark, sources)?, author, outcome, message, related: Vec::new(), advice: None })
}

/// From the column to the end of the line.
fn locate(remark: &LlvmRemark, sources: &Sources) -> Option<Span> {
    let name = Path::new(&remark.file).file_name();
    let file = (0..).zip(sources.paths()).find(|(_, path)| path.file_name() == name)?.0;
    let line = sources.line(FileId(file), remark.line)?;
    Some(Span { start: (line.start + remark.column.saturating_sub(1)).min(line.end), ..line })
}

/// Sums up "3 spills 4.0e+03 total spills cost 1 folded spills … generated in loop".
fn spill_message(remark: &str) -> Option<String> {
    let words: Vec<_> = remark.split_whitespace().filter(|word| *word != "folded").collect();
    let total = |noun| words.windows(2).filter(|pair| pair[1] == noun).flat_map(|pair| pair[0].parse::<u32>()).sum();
    let (spills, reloads): (u32, u32) = (total("spills"), total("reloads"));
    (remark.contains("in loop") && spills + reloads > 0).then(|| format!("spills: {spills}, reloads: {reloads}"))
}

fn heaviest_spills(notes: Vec<Note>) -> impl Iterator<Item = Note> {
    let weight = |note: &Note| note.message.split([' ', ',']).flat_map(str::parse::<u32>).sum::<u32>();
    let mut heaviest: BTreeMap<Span, Note> = BTreeMap::new();
    for note in notes {
        if heaviest.get(&note.span).is_none_or(|other| weight(other) < weight(&note)) {
            heaviest.insert(note.span, note);
        }
    }
    heaviest.into_values()
}

#[cfg(test)]
mod tests {
    use super::spill_message;

    #[test]
    fn folded_spills_count_and_costs_do_not() {
        let remark = "7 spills 4.0e+03 total spills cost 27 folded spills 1.7e+04 total folded spills cost \
                      53 reloads 8.9e+04 total reloads cost generated in loop";
        assert_eq!(spill_message(remark).as_deref(), Some("spills: 34, reloads: 53"));
        assert_eq!(spill_message("2 virtual registers copies 1.2e+03 total copies cost generated in loop"), None);
        assert_eq!(spill_message("2 spills 1.0e+00 total spills cost generated in function"), None);
    }
}
