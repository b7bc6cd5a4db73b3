//! Executable constructs.

use super::{Item, Nester, Open, Place};
use crate::ast::*;
use crate::parse::piece::{Divider, EndKind, Opener, Piece};
use crate::{Diagnostic, Span};

impl Nester<'_, '_> {
    pub(super) fn construct(
        &mut self,
        name: Option<Name>,
        opener: Opener,
        place: Place,
        directives: Vec<LoopDirective>,
        block: &mut Block,
    ) {
        let end_kind = match &opener {
            Opener::If(_) => EndKind::If,
            Opener::Do(..) => EndKind::Do,
            Opener::SelectCase(_) => EndKind::Select,
            Opener::Where(_) => EndKind::Where,
            Opener::Forall(_) => EndKind::Forall,
            Opener::Block => EndKind::Block,
            Opener::Associate(_) => EndKind::Associate,
            Opener::Unsupported(kind, _) => *kind,
        };
        let header = place.span;
        let mut kind = self.inside(Open::Fortran(end_kind), header, |this| this.contents(name.clone(), opener, header));
        if let StatementKind::Do(looped) = &mut kind {
            looped.directives = directives;
            let end = self.end_loop(looped);
            block.push(place.construct(kind, end));
        } else {
            let end = self.end(end_kind, name.as_ref(), header);
            block.push(place.construct(kind, end.span));
            block.extend(end.end_label());
        }
    }

    fn contents(&mut self, name: Option<Name>, opener: Opener, header: Span) -> StatementKind {
        match opener {
            Opener::If(condition) => {
                let branches = self.branches(EndKind::If, condition, name.as_ref(), header);
                StatementKind::If(If { name, branches, is_construct: true })
            }
            Opener::Where(mask) => {
                let branches = self.branches(EndKind::Where, mask, name.as_ref(), header);
                StatementKind::Where(Where { name, branches, is_construct: true })
            }
            Opener::Do(terminal, control) => {
                let body = self.block(terminal);
                StatementKind::Do(Box::new(Do { name, control, terminal, directives: Vec::new(), body, header }))
            }
            Opener::SelectCase(selector) => {
                StatementKind::SelectCase(SelectCase { cases: self.cases(name.as_ref()), name, selector })
            }
            Opener::Forall(header) => StatementKind::Forall(Box::new(Forall {
                name,
                header: *header,
                body: self.block(None),
                is_construct: true,
            })),
            Opener::Block => StatementKind::Block { name, body: self.block(None) },
            Opener::Associate(associations) => StatementKind::Associate { name, associations, body: self.block(None) },
            Opener::Unsupported(kind, statement) => self.unsupported(kind, Unsupported { name, header, ..*statement }),
        }
    }

    /// Gives the span of the statement that ends the loop.
    fn end_loop(&mut self, looped: &mut Do) -> Span {
        let terminal = looped.terminal.map(|label| label.value);
        if let Some(last) = looped.body.last().filter(|_| terminal.is_some() && self.last_label == terminal) {
            return last.span;
        }
        let has_end_do = self.put_back.as_ref().is_some_and(|item| {
            matches!(item.piece, Piece::End(Some(EndKind::Do), _))
                && item.place.label.map(|label| label.value) == terminal
        });
        if let Some(terminal) = terminal.filter(|_| !has_end_do) {
            self.missing_end(&format!("last statement labelled {terminal}"), looped.header);
            return looped.header;
        }
        let end = self.end(EndKind::Do, looped.name.as_ref(), looped.header);
        looped.body.extend(end.end_label());
        end.span
    }

    /// Takes the next divider of a construct of this kind.
    fn divider(&mut self, kind: EndKind, name: Option<&Name>) -> Option<(Divider, Span)> {
        let is_divider = |piece: &Piece| matches!(piece, Piece::Divider(..)) && Open::Fortran(kind).owns(piece);
        let Item { piece: Piece::Divider(divider, repeated), place } = self.next_if(is_divider)? else { return None };
        self.check_name(name, repeated);
        Some((divider, place.span))
    }

    fn branches(&mut self, kind: EndKind, condition: Expr, name: Option<&Name>, header: Span) -> Vec<Branch> {
        let mut branches = vec![Branch { condition: Some(condition), body: self.block(None), header }];
        while let Some((Divider::Else(condition) | Divider::ElseWhere(condition), header)) = self.divider(kind, name) {
            if let Some(last) = branches.last().filter(|last| last.condition.is_none()) {
                let error = Diagnostic::error(header, "no branch can follow the one with no condition");
                self.misplaced(error.with_label(last.header, "this has no condition"));
            }
            branches.push(Branch { condition, body: self.block(None), header });
        }
        branches
    }

    fn skip_to_first_case(&mut self) {
        if let Some(statement) = self.block(None).first() {
            self.misplaced(Diagnostic::error(statement.span, "this statement comes before the first case"));
        }
    }

    fn cases(&mut self, name: Option<&Name>) -> Vec<Case> {
        self.skip_to_first_case();
        let mut cases = Vec::new();
        while let Some((divider, header)) = self.divider(EndKind::Select, name) {
            let body = self.block(None);
            match divider {
                Divider::Case(values) => cases.push(Case { values, body, header }),
                _ => self.misplaced(Diagnostic::error(header, "expected CASE in this SELECT CASE construct")),
            }
        }
        cases
    }

    fn unsupported(&mut self, kind: EndKind, mut statement: Unsupported) -> StatementKind {
        match kind {
            EndKind::Select => self.skip_to_first_case(),
            _ => statement.bodies.push(self.block(None)),
        }
        while let Some((divider, header)) = self.divider(kind, statement.name.as_ref()) {
            match divider {
                Divider::Guard { words, is_exact } => {
                    statement.mentions.extend(words.iter().cloned());
                    if let Enclosure::Selection { guards, .. } = &mut statement.enclosure {
                        guards.push(Guard { words, is_exact, header });
                    }
                }
                _ => self.misplaced(Diagnostic::error(header, "this CASE is not in a SELECT CASE construct")),
            }
            statement.bodies.push(self.block(None));
        }
        statement.into()
    }
}
