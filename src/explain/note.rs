//! One form for what the passes, LLVM and the fallback each say about a place.

use std::collections::BTreeSet;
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
pub fn gather(unit: &Unit, loops: &SourceLoops, llvm: &[LlvmRemark], spills: &[(Span, usize)]) -> Vec<Note> {
    let from_fallback = unit.coverage.diagnostics().into_iter().map(from_fallback);
    let mut notes: BTreeSet<_> = unit.remarks.iter().map(from_pass).chain(from_fallback).collect();
    notes.extend(llvm.iter().filter_map(|remark| from_llvm(remark, loops)));
    notes.extend(spills.iter().filter(|(_, count)| *count > 0).map(from_spills));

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
    let (outcome, message) = match remark.kind {
        LlvmRemarkKind::Vectorized => (Outcome::Applied, remark.message.clone()),
        LlvmRemarkKind::NotVectorized if source_loop.is_innermost => (Outcome::Declined, obstacle(&remark.message)?),
        _ => return None,
    };
    Some(Note {
        span: source_loop.span,
        author: Author::LlvmVectorizer,
        outcome,
        message,
        related: Vec::new(),
        advice: None,
    })
}

/// The reason in a refusal, without its advice to C programmers.
///
/// Loops that fhoist gave their final shape have none. What LLVM takes for a call may be only a fence that keeps a
/// sum in order, and fhoist's own remark points at real calls.
fn obstacle(remark: &str) -> Option<String> {
    let reason = remark.strip_prefix("loop not vectorized: ").unwrap_or(remark);
    let reason = reason.lines().next()?.split(". ").next()?.split("; ").next()?;
    let is_empty =
        ["loop not vectorized", "explicitly disabled", "call instruction"].iter().any(|text| reason.contains(text));
    (!is_empty).then(|| reason.into())
}

fn from_spills(&(span, count): &(Span, usize)) -> Note {
    let what = if count == 1 { "spill or reload" } else { "spills and reloads" };
    let message = format!("each iteration of its main version has {count} {what}");
    let (author, outcome) = (Author::RegisterAllocator, Outcome::Declined);
    Note { span, author, outcome, message, related: Vec::new(), advice: None }
}

#[cfg(test)]
mod tests {
    use super::obstacle;

    #[test]
    fn a_refusal_keeps_only_its_reason() {
        let remark = "loop not vectorized: unsafe dependent memory operations in loop. Use #pragma clang loop\nMore.";
        assert_eq!(obstacle(remark).as_deref(), Some("unsafe dependent memory operations in loop"));
        assert_eq!(obstacle("loop not vectorized"), None);
    }
}
