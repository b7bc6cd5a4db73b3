//! Repeated passes over the indices of a FORALL, and tapes that carry values from one pass to the next.

use fhoist_dialects::loops::Claim;

use super::linear_position;
use crate::build::*;

/// The FORALL headers around a statement, the outermost first.
#[derive(Clone, Default)]
pub struct Sweep<'t> {
    pub levels: Vec<Level<'t>>,
}

#[derive(Clone)]
pub struct Level<'t> {
    pub ranges: &'t [typed::LoopRange],
    /// The bounds of the outermost level, which its statements might change.
    pub fixed_bounds: Option<Vec<[Expr; 3]>>,
    pub mask: Mask<'t>,
}

#[derive(Clone)]
pub enum Mask<'t> {
    Absent,
    /// Evaluated in each pass.
    Live(&'t typed::Expr),
    Stored(Box<Tape>),
}

/// What one pass over a sweep wrote, for later passes to read in the same order.
#[derive(Clone)]
pub struct Tape {
    pub storage: Reference,
    /// A variable; absent outside FORALL, where `storage` is a single array.
    pub cursor: Option<Expr>,
}

impl Tape {
    /// The array for the present indices.
    pub(super) fn next(&self, b: &mut Builder, extents: &[Expr]) -> Array {
        let Some(cursor) = &self.cursor else { return Array::stored(self.storage.clone()) };
        let (start, storage, shape) = (b.code.pin(cursor), self.storage.clone(), extents.to_vec());
        b.code.set(cursor, &(cursor + product(extents)));
        Array::located(storage.element.clone(), extents.to_vec(), move |_, at| {
            storage.at(&[&start + linear_position(at, &shape)])
        })
    }
}

impl Builder<'_> {
    /// Runs `body` for each active combination of indices, with these tapes rewound.
    pub(super) fn pass(&mut self, sweep: &Sweep, tapes: &[&Tape], body: &mut dyn FnMut(&mut Self)) {
        let masks = sweep
            .levels
            .iter()
            .filter_map(|level| if let Mask::Stored(tape) = &level.mask { Some(&**tape) } else { None });
        for cursor in masks.chain(tapes.iter().copied()).filter_map(|tape| tape.cursor.as_ref()) {
            self.code.set(cursor, &Expr::index(0));
        }
        self.scope(|b| b.enter_levels(&sweep.levels, body));
    }

    fn enter_levels(&mut self, levels: &[Level], body: &mut dyn FnMut(&mut Self)) {
        let Some((level, inner)) = levels.split_first() else { return body(self) };
        let bounds = level.fixed_bounds.clone().unwrap_or_else(|| self.range_bounds(level.ranges));
        self.index_nest(level.ranges, &bounds, Claim::Nothing, |b| {
            let active = match &level.mask {
                Mask::Stored(tape) => tape.next(b, &[]).at(b, &[]).number(),
                Mask::Live(mask) => b.scoped_value(|b| b.number(mask)),
                Mask::Absent => Expr::bool(true),
            };
            b.when(&active, |b| b.enter_levels(inner, body));
        });
    }

    /// A tape with room for the arrays that `shape` describes.
    pub(super) fn tape(
        &mut self,
        sweep: &Sweep,
        ty: Type,
        shape: impl Fn(&mut Self) -> (Option<Expr>, Vec<Expr>),
    ) -> Tape {
        let (count, longest) =
            (self.code.variable_with("count", &Expr::index(0)), self.code.variable_with("length", &Expr::index(0)));
        self.pass(sweep, &[], &mut |b| {
            let (length, extents) = shape(b);
            b.code.set(&count, &(&count + product(&extents)));
            length.into_iter().for_each(|length| b.code.set(&longest, &longest.max(&length)));
        });
        let element = Element { ty, length: (ty == Type::Character).then_some(longest) };
        Tape { storage: self.temporary(&element, &[count]), cursor: Some(self.code.variable("cursor", Scalar::I64)) }
    }

    /// A tape for one `element` for each element of `like`.
    pub(super) fn tape_like(&mut self, sweep: &Sweep, ty: Type, like: &typed::Expr) -> Tape {
        let shape = |b: &mut Self| {
            let place = b.place(like);
            let array =
                if like.rank == 0 { Array::uniform(null().into(), ty) } else { b.array_of(place.clone(), like.ty) };
            (b.code.element_of(&place, like.ty).length.filter(|_| ty == Type::Character), array.extents)
        };
        if !sweep.levels.is_empty() {
            return self.tape(sweep, ty, shape);
        }
        let (length, extents) = shape(self);
        Tape { storage: self.temporary(&Element { ty, length }, &extents), cursor: None }
    }
}
