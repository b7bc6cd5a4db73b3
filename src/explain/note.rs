//! One form for what the passes, LLVM and the fallback each say about a place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fhoist_frontend::{Diagnostic, Span};
use fhoist_lowering::backend::{LlvmRemark, LlvmRemarkKind};
use fhoist_lowering::{Outcome, Pass, Remark};

use crate::compile::Unit;
use crate::source_loops::SourceLoops;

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
pub fn gather(unit: &Unit, loops: &SourceLoops, llvm: &[LlvmRemark]) -> Vec<Note> {
    let from_fallback = unit.coverage.diagnostics().into_iter().map(from_fallback);
    let mut notes: BTreeSet<_> = unit.remarks.iter().map(from_pass).chain(from_fallback).collect();
    let from_llvm = llvm.iter().filter_map(|remark| from_llvm(remark, loops));
    let (spills, others): (Vec<_>, Vec<_>) = from_llvm.partition(|note| note.author == Author::RegisterAllocator);
    notes.extend(others);
    notes.extend(heaviest_spills(spills));

    // That the remainder of a vector loop is scalar, or its version for overlapping arrays, is no news.
    let is_vectorizer = |note: &&Note| matches!(note.author, Author::Pass(Pass::Vectorize) | Author::LlvmVectorizer);
    let vectorized = notes.iter().filter(is_vectorizer).filter(|note| note.outcome == Outcome::Applied);
    let vectorized: BTreeSet<_> = vectorized.map(|note| note.span).collect();
    let is_news = |note: &&Note| {
        let is_refusal = is_vectorizer(note) && note.outcome == Outcome::Declined;
        !is_refusal || !loops.around(note.span).any(|span| vectorized.contains(&span))
    };
    notes.iter().filter(is_news).cloned().collect()
}

fn from_pass(remark: &Remark) -> Note {
    let Remark { span, pass, outcome, message, related, advice } = remark.clone();
    Note { span, author: Author::Pass(pass), outcome, message, related, advice }
}

fn from_fallback(Diagnostic { message, span, labels, help, .. }: Diagnostic) -> Note {
    Note { span, author: Author::Fallback, outcome: Outcome::Declined, message, related: labels, advice: help }
}

/// LLVM names some line of a loop. Only its success is of interest for a loop that holds others.
fn from_llvm(remark: &LlvmRemark, loops: &SourceLoops) -> Option<Note> {
    let source_loop = loops.at(Path::new(&remark.file), remark.line)?;
    let (author, outcome, message) = match remark.kind {
        LlvmRemarkKind::Vectorized => (Author::LlvmVectorizer, Outcome::Applied, remark.message.clone()),
        _ if !source_loop.is_innermost => return None,
        LlvmRemarkKind::NotVectorized => (Author::LlvmVectorizer, Outcome::Declined, obstacle(&remark.message)?),
        LlvmRemarkKind::Spills => (Author::RegisterAllocator, Outcome::Declined, spill_message(&remark.message)?),
    };
    Some(Note { span: source_loop.span, author, outcome, message, related: Vec::new(), advice: None })
}

/// The reason in a refusal, without its advice to C programmers. Loops that fhoist gave their final shape have none.
fn obstacle(remark: &str) -> Option<String> {
    let reason = remark.strip_prefix("loop not vectorized: ").unwrap_or(remark);
    let reason = reason.lines().next()?.split(". ").next()?.split("; ").next()?;
    (reason != "loop not vectorized" && !reason.contains("explicitly disabled")).then(|| reason.into())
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
    use super::{obstacle, spill_message};

    #[test]
    fn a_refusal_keeps_only_its_reason() {
        let remark = "loop not vectorized: unsafe dependent memory operations in loop. Use #pragma clang loop\nMore.";
        assert_eq!(obstacle(remark).as_deref(), Some("unsafe dependent memory operations in loop"));
        assert_eq!(obstacle("loop not vectorized"), None);
    }

    #[test]
    fn folded_spills_count_and_costs_do_not() {
        let remark = "7 spills 4.0e+03 total spills cost 27 folded spills 1.7e+04 total folded spills cost \
                      53 reloads 8.9e+04 total reloads cost generated in loop";
        assert_eq!(spill_message(remark).as_deref(), Some("spills: 34, reloads: 53"));
        assert_eq!(spill_message("2 virtual registers copies 1.2e+03 total copies cost generated in loop"), None);
        assert_eq!(spill_message("2 spills 1.0e+00 total spills cost generated in function"), None);
    }
}
