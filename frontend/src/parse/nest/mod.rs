//! Puts statements together into constructs and program units, and recovers from those that are out of place.

mod construct;
mod definition;
mod openmp;
mod unit;

use super::grammar::{Context, Grammar};
use super::piece::{Divider, EndKind, Piece};
use crate::ast::*;
use crate::source::{Language, OpenMpMode, SourceOptions, SourceStatement};
use crate::{Diagnostic, Span, limits};

pub fn file(statements: &[SourceStatement], options: &SourceOptions, diagnostics: &mut Vec<Diagnostic>) -> File {
    let mut nester = Nester {
        grammar: Grammar::new(options.form),
        statements: statements.iter(),
        openmp: options.openmp,
        skipped_directives: 0,
        put_back: None,
        last_label: None,
        open: Vec::new(),
        is_spoiled: diagnostics.iter().any(Diagnostic::is_fatal),
        diagnostics,
    };
    File { units: nester.units() }
}

/// A parsed statement.
struct Item {
    piece: Piece,
    place: Place,
}

#[derive(Clone, Copy)]
struct Place {
    label: Option<Label>,
    span: Span,
}

/// Something whose end is still to come.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Fortran(EndKind),
    /// An OpenMP directive that its END directive closes.
    Region(&'static str),
    /// A directive that applies to what follows it, and needs no end.
    Directive,
}

struct Nester<'a, 'd> {
    grammar: Grammar<'a>,
    statements: std::slice::Iter<'a, SourceStatement>,
    openmp: OpenMpMode,
    /// How many OpenMP directives were passed over because only SIMD counts.
    skipped_directives: usize,
    put_back: Option<Item>,
    /// The label of the last Fortran statement, which may end several DO loops.
    last_label: Option<u32>,
    open: Vec<Open>,
    /// Once a statement is lost or misplaced, complaints about nesting would only be its echoes.
    is_spoiled: bool,
    diagnostics: &'d mut Vec<Diagnostic>,
}

impl Open {
    /// Whether `piece` ends or divides it.
    fn owns(self, piece: &Piece) -> bool {
        match (self, piece) {
            (Open::Fortran(open), Piece::End(Some(kind), _)) => open == *kind || (open.ends_unit() && kind.ends_unit()),
            (Open::Fortran(open), Piece::End(None, _) | Piece::Contains | Piece::Header(_)) => open.ends_unit(),
            (Open::Fortran(EndKind::If), Piece::Divider(Divider::Else(_), _))
            | (Open::Fortran(EndKind::Where), Piece::Divider(Divider::ElseWhere(_), _))
            | (Open::Fortran(EndKind::Select), Piece::Divider(Divider::Case(_) | Divider::Guard { .. }, _)) => true,
            (Open::Region(name), Piece::OpenMpEnd(directive)) => name == directive.name,
            _ => false,
        }
    }
}

impl Nester<'_, '_> {
    /// The next statement that parses.
    fn next(&mut self, context: Context) -> Option<Item> {
        if let Some(item) = self.put_back.take() {
            return Some(item);
        }
        while self.diagnostics.len() < limits::ERRORS || !self.is_spoiled {
            let statement = self.statements.next()?;
            let place = Place { label: statement.label, span: statement.whole() };
            let parsed = self.grammar.parse(statement, context);
            let piece = match statement.language {
                Language::Vendor => parsed.ok(),
                Language::OpenMp if self.openmp != OpenMpMode::On => {
                    let piece = parsed.ok().and_then(|piece| openmp::simd_part(piece, self.openmp));
                    self.skipped_directives += usize::from(piece.is_none());
                    piece
                }
                Language::Fortran | Language::OpenMp => parsed.map_err(|error| self.spoil(error)).ok(),
            };
            if let Some(piece) = piece {
                return Some(Item { piece, place });
            }
        }
        None
    }

    /// Takes the next statement if it passes the test.
    fn next_if(&mut self, test: impl FnOnce(&Piece) -> bool) -> Option<Item> {
        self.put_back = self.next(Context::Body);
        self.put_back.take_if(|item| test(&item.piece))
    }

    fn spoil(&mut self, error: Diagnostic) {
        self.diagnostics.push(error);
        self.is_spoiled = true;
    }

    fn misplaced(&mut self, error: Diagnostic) {
        if !self.is_spoiled {
            self.spoil(error);
        }
    }

    /// Runs `read` inside something that `header` opens. Past the limit, the rest of the file is dropped.
    fn inside<T>(&mut self, open: Open, header: Span, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.open.len() == limits::NESTING {
            let message = format!("constructs are nested more than {} deep", limits::NESTING);
            self.spoil(Diagnostic::limit(header, message));
            self.statements = Default::default();
        }
        self.open.push(open);
        let result = read(self);
        self.open.pop();
        result
    }

    /// The next statement, unless it ends or divides something that is open.
    fn next_inner(&mut self, context: Context) -> Option<Item> {
        let item = self.next(context)?;
        let may_close = !matches!(item.piece, Piece::Statement(_) | Piece::Open(..));
        if may_close && self.open.iter().any(|open| open.owns(&item.piece)) {
            self.put_back = Some(item);
            return None;
        }
        Some(item)
    }

    /// Statements up to the next that ends or divides something, or up to and with the one labelled `terminal`.
    fn block(&mut self, terminal: Option<Label>) -> Block {
        let mut block = Vec::new();
        while let Some(item) = self.next_inner(Context::Body) {
            self.statement(item, Vec::new(), &mut block);
            if terminal.is_some_and(|terminal| self.last_label == Some(terminal.value)) {
                break;
            }
        }
        block
    }

    /// Adds to `block` the statement or construct that `item` starts. `directives` came just before it.
    fn statement(&mut self, item: Item, mut directives: Vec<LoopDirective>, block: &mut Block) {
        let Item { mut piece, mut place } = item;
        while let Piece::LoopHint(kind) = piece {
            directives.push(LoopDirective { kind, span: place.span });
            let Some(next) = self.next_inner(Context::Body) else { return };
            Item { piece, place } = next;
        }
        self.last_label = place.label.map(|label| label.value);
        let simple = |kind| Statement::new(place.label, kind, place.span);
        match piece {
            Piece::Statement(kind) => block.push(simple(kind)),
            Piece::Declarations(list) => block.extend(list.into_iter().map(|declaration| simple(declaration.into()))),
            Piece::Open(name, opener) => self.construct(name, opener, place, directives, block),
            Piece::DerivedType(definition) => block.push(self.derived_type(*definition, place)),
            Piece::Interface { name, is_abstract } => block.push(self.interface(name, is_abstract, place)),
            Piece::Enum => block.push(self.enumeration(place)),
            Piece::OpenMp(directive) => self.openmp(directive, place.span, directives, block),
            Piece::OpenMpEnd(_) if self.openmp != OpenMpMode::On => {}
            piece => self.stray(&piece, place.span),
        }
    }

    fn stray(&mut self, piece: &Piece, span: Span) {
        let message = match piece {
            Piece::End(Some(kind), _) => format!("this {} ends nothing", kind.statement()),
            Piece::Divider(Divider::Else(_), _) => "this ELSE is not in an IF construct".into(),
            Piece::OpenMpEnd(_) => "this END directive ends nothing".into(),
            _ => "this statement cannot stand here".into(),
        };
        self.misplaced(Diagnostic::error(span, message));
    }

    /// Takes the END statement of what `header` opened. If it is missing, the place is that of `header`.
    fn end(&mut self, kind: EndKind, name: Option<&Name>, header: Span) -> Place {
        let is_end = |piece: &Piece| matches!(piece, Piece::End(found, _) if found.map_or(kind.ends_unit(), |found| found == kind));
        let Some(Item { piece: Piece::End(_, end_name), place }) = self.next_if(is_end) else {
            self.missing_end(&kind.statement(), header);
            // The END of another kind of unit still ends this one.
            self.put_back.take_if(|item| kind.ends_unit() && matches!(item.piece, Piece::End(..)));
            return Place { label: None, span: header };
        };
        self.last_label = place.label.map(|label| label.value);
        match (name, &end_name) {
            (Some(name), None) if !kind.ends_unit() && kind != EndKind::Type => {
                let message = format!("this {} must name its construct, `{}`", kind.statement(), name.text);
                self.diagnostics.push(Diagnostic::error(place.span, message));
            }
            _ => self.check_name(name, end_name),
        }
        place
    }

    fn missing_end(&mut self, end: &str, header: Span) {
        let error = Diagnostic::error(header, format!("this has no {end}"));
        self.misplaced(match &self.put_back {
            Some(item) => error.with_label(item.place.span, "it was expected before this"),
            None => error,
        });
    }

    /// Checks the name that an END or ELSE statement repeats.
    fn check_name(&mut self, name: Option<&Name>, repeated: Option<Name>) {
        let Some(repeated) = repeated else { return };
        let message = match name {
            Some(name) if name.text == repeated.text => return,
            Some(name) => format!("expected the name `{}`", name.text),
            None => format!("nothing named `{}` is open here", repeated.text),
        };
        self.misplaced(Diagnostic::error(repeated.span, message));
    }
}

impl Place {
    /// What holds the label of an END statement, if it has one.
    fn end_label(self) -> Option<Statement> {
        self.label.map(|label| Statement::new(Some(label), StatementKind::EndLabel, self.span))
    }

    /// The construct that runs from here to `end`.
    fn construct(self, kind: StatementKind, end: Span) -> Statement {
        Statement::new(self.label, kind, self.span.to(end))
    }
}

impl Statement {
    pub(super) fn new(label: Option<Label>, mut kind: StatementKind, span: Span) -> Self {
        if let StatementKind::Unsupported(unsupported) = &mut kind
            && unsupported.header == Span::default()
        {
            unsupported.header = span;
        }
        Self { label, kind, span }
    }
}
