//! The addresses of an access in a vector loop: how they go from lane to lane, and the forms that reach them.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Comparison, Expr, Lanes, Op, Scalar, Stmt, visit_stmts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::held::Held;
use super::lane_count;
use super::shuffle::{lane, pick, zip};
use super::widen::Widener;
use crate::analysis::effects::{Effects, assigned_by};
use crate::analysis::liveness::exposed;
use crate::analysis::place::{Place, Step, on_all_paths, step};

/// Records with more fields take more shuffles than loading each lane does.
const MAX_FIELDS: i64 = 8;

/// What is known about memory in the block being translated.
#[derive(Clone, Default)]
pub(super) struct Memory {
    /// The places that every iteration touches, so that no branch need mask them.
    pub safe: Rc<FxHashSet<Place>>,
    /// The places that each active lane touches, which may be fetched together.
    pub neighbours: Rc<FxHashSet<Place>>,
    /// Oldest first.
    pub held: Vec<Held>,
}

/// How an access's address goes from one lane to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pattern {
    Shared,
    Forward,
    Backward,
    /// One field of consecutive records that have this many.
    Field(usize),
    Scattered,
}

/// Some of the lanes, with consecutive counter values.
pub(super) struct Chunk {
    pub first: usize,
    pub lanes: Lanes,
    pub start: Expr,
}

impl Chunk {
    pub fn of(&self, vector: &Expr) -> Expr {
        if vector.ty().lanes == self.lanes {
            vector.clone()
        } else {
            pick(std::slice::from_ref(vector), self.first..self.first + usize::from(self.lanes.count))
        }
    }
}

impl Widener<'_, '_> {
    /// Learns what the block touches, and returns what was known outside it.
    pub fn enter(&mut self, block: &[Stmt]) -> Memory {
        let mut assignments: FxHashMap<_, usize> = FxHashMap::default();
        visit_stmts(block, &mut |stmt| {
            assigned_by(stmt).iter().for_each(|&var| *assignments.entry(var).or_default() += 1)
        });
        // A place is the same throughout the block if its variables are assigned once, at the top level, from nothing older.
        let (mut effects, exposed) = (Effects::of(block), exposed(block));
        for var in block.iter().flat_map(assigned_by).filter(|var| assignments[var] == 1 && !exposed.contains(var)) {
            effects.assigned.remove(var);
        }
        let mut touched = on_all_paths(block, false);
        touched.retain(|place| !place.unknowns().any(|unknown| effects.changes(unknown, &self.cx.facts)));
        let outer = self.memory.clone();
        Rc::make_mut(&mut self.memory.neighbours).extend(touched);
        if self.mask.local.is_none() {
            self.memory.safe = self.memory.neighbours.clone();
        }
        outer
    }

    pub fn pattern(&self, access: &Access) -> Pattern {
        let (uniformity, size) = (&self.legal.uniformity, access.ty.scalar.bytes());
        if !access.subscripts.iter().any(|index| uniformity.varies(index)) {
            return Pattern::Shared;
        }
        match step(access, self.counter, &|expr| uniformity.varies_otherwise(expr)) {
            Step::Bytes(bytes) if bytes == size => Pattern::Forward,
            Step::Bytes(bytes) if bytes == -size => Pattern::Backward,
            Step::Bytes(bytes)
                if bytes % size == 0
                    && if self.lanes().scalable {
                        [2, 4].contains(&(bytes / size))
                    } else {
                        (2..=MAX_FIELDS).contains(&(bytes / size))
                    } =>
            {
                Pattern::Field((bytes / size) as usize)
            }
            _ => Pattern::Scattered,
        }
    }

    /// The lanes in chunks of at most `most`.
    pub fn chunks(&self, most: Lanes) -> Vec<Chunk> {
        let segment = self.segment_lanes();
        let lanes = if segment.scalable { segment } else { segment.min(most) };
        let chunk = |first: u16| Chunk {
            first: first.into(),
            lanes,
            start: &self.group.starts[usize::from(first / segment.count)] + i64::from(first % segment.count),
        };
        (0..self.lanes().count).step_by(lanes.count.into()).map(chunk).collect()
    }

    /// The access with the loads in its address translated. They are the same in all lanes.
    pub fn settled(&mut self, access: &Access) -> Access {
        let counter = self.counter;
        access.map(&mut |operand| operand.replace(&mut |part| (!part.mentions(counter)).then(|| self.expr(part))))
    }

    /// A vector at the place that the access has when the counter is `at`, moved on by some elements.
    pub fn vector_at(&self, access: &Access, at: &Expr, elements: i64, lanes: Lanes, mask: Option<Expr>) -> Access {
        let scalar = access.ty.scalar;
        let moved = access.map(&mut |operand| operand.with_value(self.counter, at));
        Access { ty: scalar.with(lanes), offset: access.offset + elements * scalar.bytes(), mask, ..moved }
    }

    /// The access for a chunk of consecutive elements. A backward one has its lanes reversed.
    pub fn consecutive(&self, access: &Access, chunk: &Chunk, pattern: Pattern, mask: Option<&Expr>) -> Access {
        let mask = mask.map(|mask| oriented(chunk.of(mask), pattern));
        let lowest = if pattern == Pattern::Backward {
            &chunk.start + (lane_count(chunk.lanes) - 1)
        } else {
            chunk.start.clone()
        };
        self.vector_at(access, &lowest, 0, chunk.lanes, mask)
    }

    /// The scalable access to whole records, of which the given one is field `member`, for the used fields of the lanes.
    pub fn records(&self, access: &Access, member: usize, used: &[bool], mask: Option<&Expr>) -> Access {
        let all = Expr::bool(true).splat(self.lanes());
        let own =
            |used: &bool| if *used { mask.unwrap_or(&all).clone() } else { Expr::bool(false).splat(self.lanes()) };
        let mask = (mask.is_some() || used.contains(&false)).then(|| zip(&used.iter().map(own).collect::<Vec<_>>()));
        let lanes = Lanes { count: self.lanes().count * used.len() as u16, scalable: true };
        self.vector_at(access, &self.group.starts[0], -(member as i64), lanes, mask)
    }

    /// The access to the lanes' copies, if the array has them.
    pub fn lane_copy(&mut self, access: &Access) -> Option<Access> {
        let view = self.registers.lane_arrays.get(&access.object())?.clone();
        let (lanes, field) = (self.lanes(), Expr::index(access.offset / access.ty.scalar.bytes()));
        let (lane, subscripts, mask) = if access.subscripts.iter().any(|index| self.legal.uniformity.varies(index)) {
            let subscripts = access.subscripts.iter().map(|index| self.expr(index)).collect();
            (Expr::op(Op::Iota, Scalar::I32.with(lanes), []), subscripts, self.mask.active.clone())
        } else {
            // With no active lane, a subscript may be anything.
            let is_unsure = self.mask.may_be_empty && access.subscripts.iter().any(|index| index.as_int().is_none());
            (Expr::index(0), self.settled(access).subscripts, self.mask.active.clone().filter(|_| is_unsure))
        };
        let subscripts = [vec![lane, field], subscripts].concat();
        Some(Access { mask, origin: access.origin, ..Access::new(view, subscripts, access.ty.scalar.with(lanes)) })
    }

    pub fn gathered(&mut self, access: &Access, mask: Option<Expr>) -> Access {
        Access { ty: access.ty.scalar.with(self.lanes()), mask, ..access.map(&mut |operand| self.expr(operand)) }
    }

    pub fn is_iteration(&self, chunk: &Chunk) -> Expr {
        let last = self.group.limit.as_ref().filter(|_| chunk.first > 0);
        last.map_or(Expr::bool(true), |last| chunk.start.compare(Comparison::Le, last))
    }

    /// Lane 0 of a variable that holds the subscripts.
    fn first_lane_of(&mut self, subscripts: Expr) -> Expr {
        let mut subscripts =
            if subscripts.as_var().is_some() { subscripts } else { self.bind("subscript", subscripts) };
        if let Some(iterations) = self.iterations.clone() {
            subscripts =
                self.bind("subscript", iterations.select(&subscripts, &lane(&subscripts, 0).splat(self.lanes())));
        }
        lane(&subscripts, 0)
    }

    /// The scalar access that each lane makes. A lane past the end of the loop repeats the first.
    pub fn each_lane(&mut self, access: &Access) -> Vec<Access> {
        let (counter, legal) = (self.counter, self.legal);
        // What is not a sum of the counter and shared values is computed as a vector, and taken apart.
        let mixed = access.map(&mut |operand| {
            operand.replace(&mut |part| match part.as_op() {
                Some((Op::Add | Op::Sub | Op::Mul | Op::Neg, _)) if legal.uniformity.varies(part) => None,
                Some((Op::Convert, [from])) if from.scalar().is_integer() && legal.uniformity.varies(part) => None,
                _ if part.as_var() == Some(counter) => None,
                _ => {
                    let value = self.expr(part);
                    Some(if value.ty().is_vector() { self.first_lane_of(value) } else { value })
                }
            })
        });
        let own = |chunk: &Chunk| {
            mixed.map(&mut |operand| {
                operand.replace(&mut |part| match part.as_op() {
                    Some((Op::Extract, [vector, _])) => Some(lane(vector, chunk.first)),
                    _ => (part.as_var() == Some(counter))
                        .then(|| self.is_iteration(chunk).select(&chunk.start, &self.group.starts[0])),
                })
            })
        };
        self.chunks(Lanes::ONE).iter().map(own).collect()
    }
}

pub(super) fn oriented(vector: Expr, pattern: Pattern) -> Expr {
    if pattern == Pattern::Backward { vector.unary(Op::Reverse) } else { vector }
}

/// The mask for one vector's worth of records: the used fields of the active lanes.
pub(super) fn piece_mask(lanes: &Expr, piece: usize, used: &[bool]) -> Expr {
    let width = usize::from(lanes.ty().lanes.count);
    let source = |at: usize| if used[at % used.len()] { at / used.len() } else { width };
    pick(&[lanes.clone(), Expr::bool(false).splat(lanes.ty().lanes)], (piece * width..(piece + 1) * width).map(source))
}
