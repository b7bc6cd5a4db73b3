//! OpenMP constructs.

use super::{Item, Nester, Open};
use crate::ast::*;
use crate::parse::grammar::Context;
use crate::parse::piece::{Directive, Opener, Piece, Reach};
use crate::source::OpenMpMode;
use crate::{Diagnostic, Span};

const SIMD: &str = "simd";

/// What is left of a directive when only SIMD counts.
pub(super) fn simd_part(piece: Piece, mode: OpenMpMode) -> Option<Piece> {
    let reduce = |mut directive: Directive| {
        use ClauseKind::*;
        let is_for_threads = |kind: &ClauseKind| {
            matches!(kind, FirstPrivate(_) | Shared(_) | Default(_) | Schedule(..) | NoWait | NumThreads(_))
        };
        directive.clauses.retain(|clause| !is_for_threads(&clause.kind));
        (directive.reach == Reach::Loop && directive.name.ends_with(SIMD))
            .then_some(Directive { name: SIMD, ..directive })
    };
    match piece {
        // gfortran promises a function's vector forms in the module file, and only it makes them.
        Piece::OpenMp(Directive { name: "declare simd", .. }) if mode == OpenMpMode::Simd => Some(piece),
        Piece::OpenMp(directive) => reduce(directive).map(Piece::OpenMp),
        Piece::OpenMpEnd(directive) => reduce(directive).map(Piece::OpenMpEnd),
        _ => None,
    }
}

impl Nester<'_, '_> {
    /// Adds to `block` the construct that a directive opens. `hints` came just before it.
    pub(super) fn openmp(
        &mut self,
        mut directive: Directive,
        header: Span,
        hints: Vec<LoopDirective>,
        block: &mut Block,
    ) {
        let has_clause = |word: &str| directive.clauses.iter().any(|clause| clause_word(clause) == Some(word));
        let reach = match directive.name {
            "ordered" if has_clause("depend") || has_clause("doacross") => Reach::Standalone,
            _ => directive.reach,
        };
        let length = if has_clause("capture") { 2 } else { 1 };
        let reach = if reach == Reach::Block && self.block_construct_follows() { Reach::Statement } else { reach };
        let open = if matches!(reach, Reach::Block | Reach::Statement) {
            Open::Region(directive.name)
        } else {
            Open::Directive
        };
        let skipped_before = self.skipped_directives;
        let mut body = self.inside(open, header, |this| match reach {
            Reach::Block => this.block(None),
            Reach::Loop => this.following_loop(header, hints),
            Reach::Statement => this.following_statements(length),
            Reach::Standalone | Reach::Declarative => Vec::new(),
        });
        // A loop may be safe to run in lanes only thanks to an ATOMIC or ORDERED inside it.
        let is_whole = self.skipped_directives == skipped_before;
        let end = self.end_directive(&mut directive, reach, header);
        if directive.name == SIMD {
            if let Some(Statement { kind: StatementKind::Do(looped), .. }) = body.first_mut().filter(|_| is_whole) {
                let kind = LoopDirectiveKind::Simd { clauses: directive.clauses, end };
                looped.directives.push(LoopDirective { kind, span: header });
            }
            return block.append(&mut body);
        }
        let span = header.to(end.or(body.last().map(|last| last.span)).unwrap_or(header));
        block.push(Statement::new(None, construct(directive, body, header), span));
    }

    /// A BLOCK construct is all of a directive's body, and then the END directive is optional.
    fn block_construct_follows(&mut self) -> bool {
        self.put_back = self.next(Context::Body);
        self.put_back.as_ref().is_some_and(|item| matches!(item.piece, Piece::Open(_, Opener::Block)))
    }

    fn following_loop(&mut self, header: Span, mut hints: Vec<LoopDirective>) -> Block {
        let is_hint = |piece: &Piece| matches!(piece, Piece::LoopHint(_));
        while let Some(Item { piece: Piece::LoopHint(kind), place }) = self.next_if(is_hint) {
            hints.push(LoopDirective { kind, span: place.span });
        }
        let is_loop = |piece: &Piece| match piece {
            Piece::OpenMp(inner) => matches!(inner.name, "tile" | "unroll"),
            _ => matches!(piece, Piece::Open(_, Opener::Do(..))),
        };
        let mut body = Vec::new();
        match self.put_back.take_if(|item| is_loop(&item.piece)) {
            Some(item) => self.statement(item, hints, &mut body),
            None if self.openmp == OpenMpMode::On => {
                self.misplaced(Diagnostic::error(header, "a DO loop must follow this directive"));
            }
            None => {}
        }
        body
    }

    fn following_statements(&mut self, count: usize) -> Block {
        let mut body = Vec::new();
        for _ in 0..count {
            if let Some(item) = self.next_inner(Context::Body) {
                self.statement(item, Vec::new(), &mut body);
            }
        }
        body
    }

    /// Takes the END directive, if it comes next, and adds its clauses to `directive`.
    fn end_directive(&mut self, directive: &mut Directive, reach: Reach, header: Span) -> Option<Span> {
        if matches!(reach, Reach::Standalone | Reach::Declarative) {
            return None;
        }
        let found = self.next_if(|piece| Open::Region(directive.name).owns(piece));
        if found.is_none() && reach == Reach::Block {
            self.missing_end(&format!("`!$omp end {}`", directive.name), header);
        }
        let Item { piece: Piece::OpenMpEnd(end), place } = found? else { return None };
        directive.clauses.extend(end.clauses);
        directive.mentions.extend(end.mentions);
        Some(place.span)
    }
}

/// The name of a clause that has no kind of its own.
fn clause_word(clause: &Clause) -> Option<&str> {
    match &clause.kind {
        ClauseKind::Other { name, .. } => Some(&name.text),
        _ => None,
    }
}

fn construct(directive: Directive, body: Block, header: Span) -> StatementKind {
    let Directive { name, reach, operands, mut clauses, mentions } = directive;
    let kind = match name {
        "parallel" => OpenMpKind::Parallel,
        "do" | "do simd" => OpenMpKind::Do { simd: name.ends_with(SIMD) },
        "parallel do" | "parallel do simd" => OpenMpKind::ParallelDo { simd: name.ends_with(SIMD) },
        "workshare" => OpenMpKind::Workshare,
        "parallel workshare" => OpenMpKind::ParallelWorkshare,
        "single" => OpenMpKind::Single,
        "master" => OpenMpKind::Master,
        "critical" => OpenMpKind::Critical(operands.into_iter().next()),
        "atomic" => OpenMpKind::Atomic(take_atomic_kind(&mut clauses)),
        "barrier" => OpenMpKind::Barrier,
        _ => {
            let role = if reach == Reach::Declarative { Role::Specification } else { Role::Executable };
            let bodies = if body.is_empty() { Vec::new() } else { vec![body] };
            let is_plain = matches!(name, "sections" | "parallel sections" | "task" | "taskgroup" | "masked");
            let is_made_private = |name: &Name| {
                clauses.iter().any(|clause| matches!(&clause.kind, ClauseKind::Private(names) if names.contains(name)))
            };
            let mentions = mentions.into_iter().filter(|name| !(is_plain && is_made_private(name))).collect();
            let enclosure = if is_plain { Enclosure::Threads } else { Enclosure::Unknown };
            return Unsupported { mentions, bodies, enclosure, header, ..Unsupported::new("OpenMP directive", role) }
                .into();
        }
    };
    StatementKind::OpenMp(Box::new(OpenMp { kind, clauses, body, header }))
}

fn take_atomic_kind(clauses: &mut Vec<Clause>) -> AtomicKind {
    let mut kind = AtomicKind::Update;
    clauses.retain(|clause| {
        match clause_word(clause) {
            Some("read") => kind = AtomicKind::Read,
            Some("write") => kind = AtomicKind::Write,
            Some("capture") => kind = AtomicKind::Capture,
            Some("update") => {}
            _ => return true,
        }
        false
    });
    kind
}
