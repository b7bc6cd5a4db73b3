//! Which of a file's loop nests fhoist compiled, and why the others went to the host.
//!
//! A nest is counted by its innermost DO loop, so a time loop around three sweeps counts three.

use fhoist_frontend::ast::{self, StatementKind};
use fhoist_frontend::outline::Obstacle;
use fhoist_frontend::{Analyzed, Diagnostic, Span};

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub compiled_nests: usize,
    /// The DO statement of each nest that went to the host.
    pub host_nests: Vec<(Span, Obstacle)>,
    /// Why the host compiles any of the file.
    pub causes: Vec<Obstacle>,
}

impl Coverage {
    pub(crate) fn of_whole(syntax: &ast::File) -> Self {
        Self { compiled_nests: nests(syntax).len(), ..Self::default() }
    }

    /// For a file that all goes to the host. `causes` is not empty.
    pub(crate) fn of_nothing(syntax: &ast::File, causes: Vec<Obstacle>) -> Self {
        let host_nests = nests(syntax).into_iter().map(|(_, header)| (header, causes[0].clone())).collect();
        Self { host_nests, causes, ..Self::default() }
    }

    /// `outlined` is sorted, and `declined` has the statements that stayed with the host.
    pub(crate) fn of_outlined(
        file: &Analyzed,
        outlined: &[Span],
        refused: &[Obstacle],
        mut declined: Vec<(Span, Obstacle)>,
    ) -> Self {
        let mut causes = Obstacle::all_in(&file.diagnostics);
        causes.extend_from_slice(refused);
        declined.sort_by_key(|(span, _)| (span.file, span.start));
        let mut coverage = Self::default();
        for (nest, header) in nests(&file.syntax) {
            let earlier = |span: Span| (span.file, span.start) <= (nest.file, nest.start);
            if outlined[..outlined.partition_point(|&span| earlier(span))].last().is_some_and(|&s| s.contains(nest)) {
                coverage.compiled_nests += 1;
                continue;
            }
            let before = &declined[..declined.partition_point(|&(span, _)| earlier(span))];
            let nearest = before.iter().rev().find(|&&(span, _)| span.contains(nest)).map(|(_, obstacle)| obstacle);
            coverage.host_nests.extend(nearest.or(causes.first()).map(|obstacle| (header, obstacle.clone())));
        }
        Self { causes, ..coverage }
    }

    /// Remarks that say what went to the host and why, in source order.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let causes = self
            .causes
            .iter()
            .map(|cause| Diagnostic::remark(cause.span, format!("left to the host: {}", cause.reason)));
        let nests = self.host_nests.iter().map(|(header, obstacle)| {
            let remark = Diagnostic::remark(*header, format!("this loop is left to the host: {}", obstacle.reason));
            if obstacle.span.start == header.start {
                remark
            } else {
                remark.with_label(obstacle.span, "because of this")
            }
        });
        let mut remarks: Vec<_> = causes.chain(nests).collect();
        remarks.sort_by_key(|remark| remark.span);
        remarks
    }
}

/// `if (.false.) then`, as in the macros that some projects use to mark a variable as used.
fn is_never_run(statement: &ast::Statement) -> bool {
    let StatementKind::If(ast::If { branches, .. }) = &statement.kind else { return false };
    let is_false = |condition: &ast::Expr| matches!(condition.kind, ast::ExprKind::Logical { value: false, .. });
    branches.iter().all(|branch| branch.condition.as_ref().is_some_and(is_false))
}

/// The span and the DO statement of each innermost loop.
fn nests(file: &ast::File) -> Vec<(Span, Span)> {
    fn collect(block: &ast::Block, nests: &mut Vec<(Span, Span)>) {
        for statement in block {
            let before = nests.len();
            if !is_never_run(statement) {
                statement.blocks().into_iter().for_each(|body| collect(body, nests));
            }
            if let (StatementKind::Do(looped), true) = (&statement.kind, nests.len() == before) {
                nests.push((statement.span, looped.header));
            }
        }
    }
    let mut nests = Vec::new();
    file.scopes().into_iter().for_each(|scope| collect(&scope.body, &mut nests));
    nests
}
