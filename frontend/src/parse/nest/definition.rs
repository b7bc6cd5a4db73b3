//! Type definitions, interface blocks and enumerations.

use super::{Item, Nester, Open, Place};
use crate::ast::*;
use crate::parse::grammar::Context;
use crate::parse::piece::{EndKind, Header, Piece};
use crate::{Diagnostic, Span};

impl Nester<'_, '_> {
    pub(super) fn derived_type(&mut self, mut definition: DerivedType, place: Place) -> Statement {
        self.inside(Open::Fortran(EndKind::Type), place.span, |this| {
            while let Some(item) = this.next_inner(Context::Body) {
                this.component(item, &mut definition);
            }
            if this.put_back.take_if(|item| matches!(item.piece, Piece::Contains)).is_some() {
                while let Some(item) = this.next_inner(Context::Bindings) {
                    this.binding(item, &mut definition);
                }
            }
        });
        let end = self.end(EndKind::Type, Some(&definition.name), place.span);
        place.construct(Declaration::DerivedType(definition).into(), end.span)
    }

    fn component(&mut self, item: Item, definition: &mut DerivedType) {
        match item.piece {
            Piece::Sequence => definition.sequence = true,
            piece if is_bare_private(&piece) => definition.private_components = true,
            Piece::Statement(StatementKind::Declaration(declaration)) => match *declaration {
                Declaration::Entities(entities) if entities.type_spec.is_some() => definition.components.push(entities),
                _ => self.not_in("a type definition", item.place.span),
            },
            _ => self.not_in("a type definition", item.place.span),
        }
    }

    fn binding(&mut self, item: Item, definition: &mut DerivedType) {
        match item.piece {
            Piece::Bindings(bindings) => definition.bindings.extend(bindings),
            piece if is_bare_private(&piece) => definition.private_bindings = true,
            _ => self.not_in("the CONTAINS part of a type", item.place.span),
        }
    }

    pub(super) fn interface(&mut self, name: Option<GenericName>, is_abstract: bool, place: Place) -> Statement {
        let mut interface = Interface { name, is_abstract, bodies: Vec::new(), procedures: Vec::new() };
        self.inside(Open::Fortran(EndKind::Interface), place.span, |this| {
            while let Some(item) = this.next_in_procedures() {
                match item.piece {
                    Piece::Procedures(names) => interface.procedures.extend(names),
                    Piece::Header(Header::Procedure(body)) => {
                        interface.bodies.push(this.procedure(*body, item.place.span))
                    }
                    _ => this.not_in("an interface block", item.place.span),
                }
            }
        });
        let end = self.end(EndKind::Interface, None, place.span);
        place.construct(Declaration::Interface(interface).into(), end.span)
    }

    pub(super) fn enumeration(&mut self, place: Place) -> Statement {
        let mut enumerators = Vec::new();
        self.inside(Open::Fortran(EndKind::Enum), place.span, |this| {
            while let Some(item) = this.next_inner(Context::Body) {
                match item.piece {
                    Piece::Enumerators(more) => enumerators.extend(more),
                    _ => this.not_in("an enumeration", item.place.span),
                }
            }
        });
        let end = self.end(EndKind::Enum, None, place.span);
        place.construct(Declaration::Enum(enumerators).into(), end.span)
    }

    pub(super) fn not_in(&mut self, part: &str, span: Span) {
        self.misplaced(Diagnostic::error(span, format!("this statement cannot stand in {part}")));
    }
}

fn is_bare_private(piece: &Piece) -> bool {
    matches!(piece, Piece::Statement(StatementKind::Declaration(declaration))
        if matches!(&**declaration, Declaration::Access { access: Access::Private, names } if names.is_empty()))
}
