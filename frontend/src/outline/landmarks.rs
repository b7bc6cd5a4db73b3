//! What the syntax tree knows of a procedure's text and the typed tree does not: where a call may replace text.

use std::collections::{HashMap, HashSet};

use super::Obstacle;
use crate::ast::{self, ClauseKind, Enclosure, LoopDirectiveKind, OpenMpKind, Role, StatementKind};
use crate::{FileId, Span};

#[derive(Default)]
pub struct Landmarks<'a> {
    /// Of nested statements that macros give one span, the outermost.
    statements: HashMap<Span, (&'a ast::Statement, Context)>,
    /// The statements that must stay, in source order.
    pinned: Vec<Obstacle>,
    /// By where they end: the labelled DO loops, outermost first, each with its terminal statement.
    terminals: HashMap<(FileId, u32), Vec<Terminal>>,
    pub assigned_goto: Option<Span>,
    /// The USE statements of the procedure, and those of its BLOCK constructs.
    pub uses: Vec<&'a ast::Use>,
    pub block_uses: Vec<&'a ast::Use>,
}

struct Terminal {
    loop_start: u32,
    label: ast::Label,
}

/// What surrounds a statement.
#[derive(Clone, Copy, Default)]
struct Context {
    /// No CALL may stand here, as after a logical IF, under WHERE or as the loop of `!$omp do`.
    bound: bool,
    threaded: bool,
}

/// Text that a call replaces.
pub struct Place {
    pub span: Span,
    /// The terminal label of a loop that stays with the host.
    pub closes: Option<u32>,
    /// It lies in an OpenMP construct that stays with the host.
    pub threaded: bool,
}

impl<'a> Landmarks<'a> {
    pub fn new(scope: &'a ast::Scope) -> Self {
        let mut landmarks = Self { uses: uses_in(&scope.body).collect(), ..Self::default() };
        landmarks.survey(&scope.body, Context::default());
        landmarks.bind_overlapping(&scope.body);
        landmarks
    }

    fn survey(&mut self, block: &'a [ast::Statement], context: Context) {
        for statement in block {
            self.statements.entry(statement.span).or_insert((statement, context));
            self.note(statement);
            let inner = inner_context(statement, context);
            for body in statement.blocks() {
                self.survey(body, inner);
                self.bind_shared_text(body, statement);
            }
            if let StatementKind::OpenMp(construct) = &statement.kind {
                self.bind_associated(construct);
            }
        }
    }

    fn note(&mut self, statement: &'a ast::Statement) {
        self.pinned
            .extend(tie_to_host(&statement.kind).map(|what| Obstacle::new(statement.span, format!("it holds {what}"))));
        match &statement.kind {
            StatementKind::AssignedGoTo { .. } => self.assigned_goto = Some(statement.span),
            StatementKind::Block { body, .. } => self.block_uses.extend(uses_in(body)),
            StatementKind::Do(looped) if looped.terminal.is_some() => {
                let terminal = terminal_label(looped).map(|label| Terminal { loop_start: statement.span.start, label });
                self.terminals.entry((statement.span.file, statement.span.end)).or_default().extend(terminal);
            }
            _ => {}
        }
    }

    fn bind(&mut self, span: Span) {
        self.statements.entry(span).and_modify(|(_, context)| context.bound = true);
    }

    /// A macro may stand for several statements, and its name cannot be replaced for only some of them.
    fn bind_shared_text(&mut self, body: &[ast::Statement], construct: &ast::Statement) {
        let ends_with_body = matches!(&construct.kind, StatementKind::Do(looped) if looped.terminal.is_some());
        for ast::Statement { span, .. } in body {
            let shares_an_end =
                span.start == construct.span.start || (span.end == construct.span.end && !ends_with_body);
            if shares_an_end && span.file == construct.span.file && *span != construct.span {
                self.bind(*span);
            }
            // An included file may hold the end of a construct, which then has no text of its own.
            if !construct.span.contains(*span) {
                self.bind(construct.span);
            }
        }
        self.bind_overlapping(body);
    }

    fn bind_overlapping(&mut self, body: &[ast::Statement]) {
        for pair in body.windows(2).filter(|pair| pair[1].kind != StatementKind::EndLabel) {
            let (before, after) = (pair[0].span, pair[1].span);
            if before.file == after.file && after.start < before.end {
                self.bind(before);
                self.bind(after);
            }
        }
    }

    /// The loops that a worksharing directive governs must stay loops.
    fn bind_associated(&mut self, construct: &'a ast::OpenMp) {
        if !matches!(construct.kind, OpenMpKind::Do { .. } | OpenMpKind::ParallelDo { .. }) {
            return;
        }
        let collapses = construct.clauses.iter().any(|clause| match &clause.kind {
            ClauseKind::Other { name, .. } => name.text == "ordered",
            kind => matches!(kind, ClauseKind::Collapse(_)),
        });
        let mut block = &construct.body;
        while let Some(ast::Statement { kind: StatementKind::Do(looped), span, .. }) = block.first() {
            self.bind(*span);
            if !collapses {
                break;
            }
            block = &looped.body;
        }
    }

    /// Whether a call may stand where this statement does.
    pub fn is_free(&self, span: Span) -> bool {
        self.statements.get(&span).is_some_and(|(_, context)| !context.bound)
    }

    pub fn openmp_constructs(&self) -> HashSet<Span> {
        self.statements.keys().copied().filter(|&span| self.is_openmp(span)).collect()
    }

    pub fn is_openmp(&self, span: Span) -> bool {
        self.statements.get(&span).is_some_and(|(statement, _)| is_openmp(statement))
    }

    /// The text from the statement at `first` to that at `last`, both of which are free.
    pub fn place(&self, first: Span, last: Span) -> Result<Place, Obstacle> {
        let (opening, context) = self.statements[&first];
        let mut span = first.to(last);
        if let Some(pinned) = self.pinned.iter().find(|pinned| span.contains(pinned.span)) {
            return Err(pinned.clone());
        }
        if first.file != last.file {
            return Err(Obstacle::new(first, "it lies in two files"));
        }
        let mut outer_loops = self.terminals.get(&(span.file, span.end)).into_iter().flatten();
        let closes = outer_loops.find(|terminal| terminal.loop_start < span.start).map(|terminal| terminal.label);
        if closes.is_some_and(|label| label.span.start < span.start) {
            return Err(Obstacle::new(last, "it is the labelled end of a DO loop"));
        }
        span = directives(opening).fold(span, |span, directive| span.to(directive.span));
        for directive in directives(self.statements[&last].0) {
            if let LoopDirectiveKind::Simd { end: Some(end), .. } = directive.kind {
                span = span.to(end);
            }
        }
        Ok(Place { span, closes: closes.map(|label| label.value), threaded: context.threaded })
    }

    /// The statement at `span` as text, if it is a plain jump.
    pub fn jump(&self, span: Span) -> Option<String> {
        let name = |name: &Option<ast::Name>| name.as_ref().map_or("", |name| name.text.as_str()).to_owned();
        match &self.statements.get(&span)?.0.kind {
            StatementKind::Return(None) => Some("return".into()),
            StatementKind::GoTo(label) => Some(format!("goto {}", label.value)),
            StatementKind::Exit(construct) => Some(format!("exit {}", name(construct))),
            StatementKind::Cycle(construct) => Some(format!("cycle {}", name(construct))),
            _ => None,
        }
    }
}

/// Names a statement that means more to the code around it than its typed form says.
fn tie_to_host(statement: &StatementKind) -> Option<&'static str> {
    match statement {
        StatementKind::Format(_) => Some("a FORMAT statement"),
        StatementKind::Declaration(declaration) => {
            matches!(**declaration, ast::Declaration::Data(_)).then_some("a DATA statement")
        }
        // The hosts keep an assigned label beside the variable.
        StatementKind::AssignLabel { .. } | StatementKind::AssignedGoTo { .. } => Some("an assigned label"),
        StatementKind::Unsupported(other) => {
            (other.role != Role::Executable).then_some("a declaration outside the subset")
        }
        StatementKind::Assignment { .. }
        | StatementKind::PointerAssignment { .. }
        | StatementKind::Call { .. }
        | StatementKind::If(_)
        | StatementKind::Do(_)
        | StatementKind::SelectCase(_)
        | StatementKind::Where(_)
        | StatementKind::Forall(_)
        | StatementKind::Block { .. }
        | StatementKind::Associate { .. }
        | StatementKind::Allocate { .. }
        | StatementKind::Deallocate { .. }
        | StatementKind::Nullify(_)
        | StatementKind::Continue
        | StatementKind::EndLabel
        | StatementKind::Cycle(_)
        | StatementKind::Exit(_)
        | StatementKind::Return(_)
        | StatementKind::GoTo(_)
        | StatementKind::ComputedGoTo { .. }
        | StatementKind::ArithmeticIf { .. }
        | StatementKind::Io(_)
        | StatementKind::Stop { .. }
        | StatementKind::OpenMp(_) => None,
    }
}

fn inner_context(statement: &ast::Statement, outer: Context) -> Context {
    let binds = match &statement.kind {
        StatementKind::If(branches) => !branches.is_construct,
        StatementKind::Where(_) | StatementKind::Forall(_) => true,
        // The directives and locality of these loops would no longer hold for the variables of a call.
        StatementKind::Do(looped) => {
            matches!(looped.control, ast::DoControl::Concurrent(..))
                || looped.directives.iter().any(|directive| matches!(directive.kind, LoopDirectiveKind::Simd { .. }))
        }
        StatementKind::OpenMp(construct) => match construct.kind {
            OpenMpKind::Workshare | OpenMpKind::ParallelWorkshare | OpenMpKind::Atomic(_) => true,
            OpenMpKind::Do { simd } | OpenMpKind::ParallelDo { simd } => simd,
            OpenMpKind::Parallel
            | OpenMpKind::Single
            | OpenMpKind::Master
            | OpenMpKind::Critical(_)
            | OpenMpKind::Barrier => false,
        },
        StatementKind::Unsupported(other) => other.enclosure == Enclosure::Unknown,
        StatementKind::SelectCase(_) | StatementKind::Block { .. } | StatementKind::Associate { .. } => false,
        _ => true,
    };
    Context { bound: outer.bound || binds, threaded: outer.threaded || is_openmp(statement) }
}

fn is_openmp(statement: &ast::Statement) -> bool {
    match &statement.kind {
        StatementKind::Unsupported(other) => other.enclosure == Enclosure::Threads,
        kind => matches!(kind, StatementKind::OpenMp(_)),
    }
}

fn uses_in(block: &[ast::Statement]) -> impl Iterator<Item = &ast::Use> {
    block.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Declaration(declaration) => match &**declaration {
            ast::Declaration::Use(statement) => Some(statement),
            _ => None,
        },
        _ => None,
    })
}

fn directives(statement: &ast::Statement) -> impl Iterator<Item = &ast::LoopDirective> {
    match &statement.kind {
        StatementKind::Do(looped) => looped.directives.iter(),
        _ => [].iter(),
    }
}

/// The label that ends a labelled DO, where it is defined.
fn terminal_label(looped: &ast::Do) -> Option<ast::Label> {
    let last = looped.body.last()?;
    match &last.kind {
        StatementKind::Do(inner) if last.label.map(|l| l.value) != looped.terminal.map(|l| l.value) => {
            terminal_label(inner)
        }
        _ => last.label,
    }
}
