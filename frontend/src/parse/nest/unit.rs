//! Program units.

use super::{Item, Nester, Open};
use crate::Span;
use crate::ast::*;
use crate::parse::grammar::Context;
use crate::parse::piece::{EndKind, Header, Piece};

impl Nester<'_, '_> {
    pub(super) fn units(&mut self) -> Vec<Unit> {
        let mut units = Vec::new();
        while let Some(item) = self.next(Context::TopLevel) {
            let span = item.place.span;
            match item.piece {
                Piece::Header(header) => units.push(self.unit(header, span)),
                Piece::LoopHint(_) => {}
                _ => {
                    self.put_back = Some(item);
                    let scope = self.scope(EndKind::Program, None, Span { end: span.start, ..span });
                    units.push(Unit::Program { name: None, scope });
                }
            }
        }
        units
    }

    fn unit(&mut self, header: Header, span: Span) -> Unit {
        match header {
            Header::Procedure(procedure) => Unit::Procedure(Box::new(self.procedure(*procedure, span))),
            Header::Module(name) => Unit::Module { scope: self.scope(EndKind::Module, Some(&name), span), name },
            Header::Program(name) => {
                Unit::Program { scope: self.scope(EndKind::Program, Some(&name), span), name: Some(name) }
            }
            Header::Submodule { name, ancestor, parent } => {
                Unit::Submodule { scope: self.scope(EndKind::Submodule, Some(&name), span), name, ancestor, parent }
            }
            Header::BlockData(name) => {
                Unit::BlockData { scope: self.scope(EndKind::BlockData, name.as_ref(), span), name }
            }
        }
    }

    pub(super) fn procedure(&mut self, procedure: Procedure, header: Span) -> Procedure {
        let kind = match procedure.kind {
            ProcedureKind::Subroutine => EndKind::Subroutine,
            ProcedureKind::Function => EndKind::Function,
            ProcedureKind::Separate => EndKind::Procedure,
        };
        Procedure { scope: self.scope(kind, Some(&procedure.name), header), ..procedure }
    }

    fn scope(&mut self, kind: EndKind, name: Option<&Name>, header: Span) -> Scope {
        let mut scope = Scope { header, ..Scope::default() };
        self.inside(Open::Fortran(kind), header, |this| {
            scope.body = this.block(None);
            if let Some(contains) = this.put_back.take_if(|item| matches!(item.piece, Piece::Contains)) {
                scope.contains = Some(contains.place.span);
                scope.procedures = this.contained();
            }
        });
        let end = self.end(kind, name, header);
        scope.body.extend(end.end_label());
        Scope { end: end.span, ..scope }
    }

    /// Like `next_inner`, where a procedure may start.
    pub(super) fn next_in_procedures(&mut self) -> Option<Item> {
        self.next_inner(Context::Procedures)
            .or_else(|| self.put_back.take_if(|item| matches!(item.piece, Piece::Header(Header::Procedure(_)))))
    }

    fn contained(&mut self) -> Vec<Procedure> {
        let mut procedures = Vec::new();
        while let Some(Item { piece, place }) = self.next_in_procedures() {
            match piece {
                Piece::Header(Header::Procedure(procedure)) => procedures.push(self.procedure(*procedure, place.span)),
                Piece::Procedures(mut names) if names.len() == 1 => {
                    procedures.push(self.procedure(separate(names.remove(0)), place.span));
                }
                Piece::LoopHint(_) => {}
                _ => self.not_in("the CONTAINS part, outside any procedure", place.span),
            }
        }
        procedures
    }
}

fn separate(name: Name) -> Procedure {
    let (prefixes, type_spec, dummies, result, bind, scope) = Default::default();
    Procedure { kind: ProcedureKind::Separate, name, prefixes, type_spec, dummies, result, bind, scope }
}
