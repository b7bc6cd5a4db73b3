//! Loads and stores in a vector loop, each by the cheapest means that its addresses allow: one scalar, consecutive
//! elements, whole records and shuffles, one access for each lane, or a gather.

use std::rc::Rc;

use fhoist_dialects::loops::{Access, Comparison, Expr, Lanes, Op, Stmt, StmtKind, visit_stmts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lane_count;
use super::shuffle::{concat, deinterleave, interleave, lane, pick};
use super::widen::{Mask, Widener};
use crate::analysis::effects::{Effects, assigned_by};
use crate::analysis::liveness::exposed;
use crate::analysis::place::{Place, Step, on_all_paths, step};
use crate::cost::Masking;
use crate::transform::edit::{when, with_value};

/// Records with more fields take more shuffles than loading each lane does.
const MAX_FIELDS: i64 = 8;

/// The most neighbouring elements whose stores are held back.
const MAX_ROW: usize = 32;

/// What is known about memory in the block being translated.
#[derive(Clone, Default)]
pub(super) struct Memory {
    /// The places that every iteration touches, so that no branch need mask them.
    safe: Rc<FxHashSet<Place>>,
    /// The places that each active lane touches, which may be fetched together.
    neighbours: Rc<FxHashSet<Place>>,
    /// Stores to the fields of one record, held back until they can be made together.
    pending: Vec<(Access, Expr)>,
}

/// How an access's address goes from one lane to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pattern {
    Shared,
    Forward,
    Backward,
    /// One field of consecutive records that have this many.
    Field(usize),
    Scattered,
}

/// Some of the lanes, with consecutive counter values.
struct Chunk {
    first: usize,
    lanes: Lanes,
    start: Expr,
}

impl Chunk {
    fn of(&self, vector: &Expr) -> Expr {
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

    fn pattern(&self, access: &Access) -> Pattern {
        let (uniformity, size) = (&self.legal.uniformity, access.ty.scalar.bytes());
        if !access.subscripts.iter().any(|index| uniformity.varies(index)) {
            return Pattern::Shared;
        }
        match step(access, self.counter, &|expr| uniformity.varies_otherwise(expr)) {
            Step::Bytes(bytes) if bytes == size => Pattern::Forward,
            Step::Bytes(bytes) if bytes == -size => Pattern::Backward,
            Step::Bytes(bytes)
                if bytes % size == 0 && (2..=MAX_FIELDS).contains(&(bytes / size)) && !self.lanes().scalable =>
            {
                Pattern::Field((bytes / size) as usize)
            }
            _ => Pattern::Scattered,
        }
    }

    /// The lanes in chunks of at most `most`.
    fn chunks(&self, most: Lanes) -> Vec<Chunk> {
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
    fn settled(&mut self, access: &Access) -> Access {
        let counter = self.counter;
        access.map(&mut |operand| operand.replace(&mut |part| (!part.mentions(counter)).then(|| self.expr(part))))
    }

    /// A vector at the place that the access has when the counter is `at`, moved on by some elements.
    fn vector_at(&self, access: &Access, at: &Expr, elements: i64, lanes: Lanes, mask: Option<Expr>) -> Access {
        let scalar = access.ty.scalar;
        let moved = access.map(&mut |operand| with_value(operand, self.counter, at));
        Access { ty: scalar.with(lanes), offset: access.offset + elements * scalar.bytes(), mask, ..moved }
    }

    /// The access for a chunk of consecutive elements. A backward one has its lanes reversed.
    fn consecutive(&self, access: &Access, chunk: &Chunk, pattern: Pattern, mask: Option<&Expr>) -> Access {
        let mask = mask.map(|mask| oriented(chunk.of(mask), pattern));
        let lowest = if pattern == Pattern::Backward {
            &chunk.start + (lane_count(chunk.lanes) - 1)
        } else {
            chunk.start.clone()
        };
        self.vector_at(access, &lowest, 0, chunk.lanes, mask)
    }

    fn lane_copy(&mut self, access: &Access) -> Option<Access> {
        let view = self.registers.lane_arrays.get(&access.object())?.clone();
        let front = [0, access.offset / access.ty.scalar.bytes()].map(Expr::index);
        let subscripts = front.into_iter().chain(self.settled(access).subscripts).collect();
        let mask = self.mask.active.clone().filter(|_| self.mask.local.is_some());
        Some(Access {
            mask,
            origin: access.origin,
            ..Access::new(view, subscripts, access.ty.scalar.with(self.lanes()))
        })
    }

    pub fn load(&mut self, access: &Access) -> Expr {
        if let Some(copy) = self.lane_copy(access) {
            return Expr::load(copy);
        }
        let place = Place::of(access);
        let is_other_field =
            |(stored, _): &(Access, Expr)| self.fields_apart(stored, &place).is_some_and(|apart| apart != 0);
        if self
            .memory
            .pending
            .iter()
            .any(|pending| self.cx.facts.may_alias(&pending.0, access) && !is_other_field(pending))
        {
            self.flush_stores();
        }
        let is_safe = self.memory.safe.contains(&place);
        let mask = if is_safe { self.iterations.clone() } else { self.mask.active.clone() };
        let neighbours = if is_safe { self.memory.safe.clone() } else { self.memory.neighbours.clone() };
        match self.pattern(access) {
            Pattern::Shared => {
                let value = Expr::load(self.settled(access));
                if is_safe { value } else { self.if_any_lane(value) }
            }
            pattern @ (Pattern::Forward | Pattern::Backward) => {
                let access = self.settled(access);
                let load = |chunk: &Chunk| {
                    oriented(Expr::load(self.consecutive(&access, chunk, pattern, mask.as_ref())), pattern)
                };
                concat(self.chunks(self.lanes()).iter().map(load).collect())
            }
            Pattern::Field(fields) => self.load_field(access, fields, &neighbours, mask.as_ref()),
            Pattern::Scattered => self.load_by_cases(access).unwrap_or_else(|| {
                let prefers_gather = self.cx.machine.has_fast_gather
                    && (self.lanes().scalable
                        || !neighbours.contains(&place.shifted(access.ty.scalar.bytes()))
                            && !neighbours.contains(&place.shifted(-access.ty.scalar.bytes())));
                if mask != self.iterations || prefers_gather {
                    Expr::load(self.gathered(access, mask))
                } else {
                    self.load_each_lane(access, &neighbours)
                }
            }),
        }
    }

    /// How many fields `place` lies after the stored one, if both are in one record.
    fn fields_apart(&self, stored: &Access, place: &Place) -> Option<i64> {
        let own = Place::of(stored);
        let fields = match self.pattern(stored) {
            Pattern::Field(fields) => fields,
            // The lanes' rows might overlap, were the iterations not independent.
            Pattern::Scattered if self.legal.is_independent => MAX_ROW,
            _ => return None,
        };
        let (bytes, size) = (i64::try_from(place.bytes - own.bytes).ok()?, stored.ty.scalar.bytes());
        (own.family == place.family && bytes % size == 0 && (bytes / size).abs() < fields as i64)
            .then_some(bytes / size)
    }

    fn load_field(
        &mut self,
        access: &Access,
        fields: usize,
        neighbours: &FxHashSet<Place>,
        mask: Option<&Expr>,
    ) -> Expr {
        let (place, size) = (Place::of(access), access.ty.scalar.bytes());
        // All the fields that are read must agree on where a record starts, or their loads would not be shared.
        let related = neighbours
            .iter()
            .filter(|other| other.family == place.family && (place.bytes - other.bytes) % i128::from(size) == 0);
        let lowest = related.map(|other| other.bytes).min().map_or(place.bytes, |lowest| lowest.min(place.bytes));
        let member = ((place.bytes - lowest) / i128::from(size) % fields as i128) as usize;
        let is_read = |field: usize| {
            field == member || neighbours.contains(&place.shifted((field as i64 - member as i64) * size))
        };
        let used: Vec<_> = (0..fields).map(is_read).collect();
        let gap = used.iter().rev().take_while(|used| !**used).count();
        let access = self.settled(access);
        let load = |chunk: &Chunk| {
            let width = usize::from(chunk.lanes.count);
            let piece = |piece: usize| {
                // The last record's unread fields may lie past the end of the array.
                let excess = ((piece + 1) * width + gap).saturating_sub(fields * width).min(width);
                let back = if mask.is_none() { excess } else { 0 };
                let mask = mask.map(|mask| piece_mask(&chunk.of(mask), piece, &used));
                let elements =
                    (piece * width) as i64 - member as i64 - if back < width { back } else { piece * width } as i64;
                let loaded = Expr::load(self.vector_at(&access, &chunk.start, elements, chunk.lanes, mask));
                pick(&[loaded], (0..width).map(|at| (at + back).min(width - 1)))
            };
            deinterleave(&(0..fields).map(piece).collect::<Vec<_>>(), member)
        };
        concat(self.chunks(self.cx.machine.lanes(access.ty.scalar)).iter().map(load).collect())
    }

    /// A subscript that chooses between two regular ones becomes two masked loads.
    fn load_by_cases(&mut self, access: &Access) -> Option<Expr> {
        let mut choice = None;
        for subscript in &access.subscripts {
            subscript.visit(&mut |part| match part.as_op() {
                Some((Op::Select, [condition, ..])) if choice.is_none() && self.legal.uniformity.varies(condition) => {
                    choice = Some(condition.clone())
                }
                _ => {}
            });
        }
        let choice = choice?;
        let cases = [true, false].map(|holds| {
            access.map(&mut |operand| operand.replace(&mut |part| (*part == choice).then(|| Expr::bool(holds))))
        });
        if cases.iter().any(|case| self.pattern(case) == Pattern::Scattered) {
            return None;
        }
        self.flush_stores();
        let condition = self.expr(&choice);
        let condition = self.bind("choice", condition);
        let [first, second] = [(&cases[0], condition.clone()), (&cases[1], condition.not())].map(|(case, taken)| {
            let mask = Mask { active: Some(self.narrowed(&taken)), may_be_empty: true, local: Some(Rc::default()) };
            let outer = std::mem::replace(&mut self.mask, mask);
            let value = self.load(case).splat(self.lanes());
            self.mask = outer;
            value
        });
        Some(condition.select(&first, &second))
    }

    fn gathered(&mut self, access: &Access, mask: Option<Expr>) -> Access {
        Access { ty: access.ty.scalar.with(self.lanes()), mask, ..access.map(&mut |operand| self.expr(operand)) }
    }

    fn is_iteration(&self, chunk: &Chunk) -> Expr {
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
    fn each_lane(&mut self, access: &Access) -> Vec<Access> {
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

    /// Where the neighbouring elements are read too, each lane loads a short row, and the rows are transposed.
    fn load_each_lane(&mut self, access: &Access, neighbours: &FxHashSet<Place>) -> Expr {
        let (place, scalar) = (Place::of(access), access.ty.scalar);
        let reach = |direction: i64| {
            (1..).take_while(|step| neighbours.contains(&place.shifted(direction * step * scalar.bytes()))).count()
        };
        let width = usize::from(self.lanes().min(self.cx.machine.lanes(scalar)).count);
        let (mut member, mut left) = (reach(-1), reach(-1) + 1 + reach(1));
        let row = loop {
            let row = 1 << left.min(width).ilog2();
            if member < row {
                break row;
            }
            (member, left) = (member - row, left - row);
        };
        let widen = |own: Access| {
            Expr::load(Access {
                ty: scalar.with(Lanes::fixed(row as u16)),
                offset: own.offset - member as i64 * scalar.bytes(),
                ..own
            })
        };
        let rows: Vec<_> = self.each_lane(access).into_iter().map(widen).collect();
        let transpose = |rows: &[Expr]| {
            deinterleave(&rows.chunks(width / row).map(|piece| concat(piece.to_vec())).collect::<Vec<_>>(), member)
        };
        concat(rows.chunks(width).map(transpose).collect())
    }

    pub fn store(&mut self, access: &Access, value: &Expr) {
        let value = self.expr(value).splat(self.lanes());
        if let Some(copy) = self.lane_copy(access) {
            return self.emit(StmtKind::Store(copy, value));
        }
        // All lanes load before any stores.
        let (value, place, pattern) = (self.bind("stored", value), Place::of(access), self.pattern(access));
        if !self
            .memory
            .pending
            .iter()
            .all(|(stored, _)| self.fields_apart(stored, &place).is_some_and(|apart| apart != 0))
        {
            self.flush_stores();
        }
        let mask = self.mask.active.clone();
        match pattern {
            Pattern::Forward | Pattern::Backward => {
                let access = self.settled(access);
                for chunk in self.chunks(self.lanes()) {
                    self.emit(StmtKind::Store(
                        self.consecutive(&access, &chunk, pattern, mask.as_ref()),
                        oriented(chunk.of(&value), pattern),
                    ));
                }
            }
            Pattern::Field(fields) if self.memory.neighbours.contains(&place) => {
                let access = self.settled(access);
                self.memory.pending.push((access, value));
                if self.memory.pending.len() == fields {
                    self.flush_stores();
                }
            }
            Pattern::Scattered
                if self.stores_each_lane() && self.legal.is_independent && self.memory.neighbours.contains(&place) =>
            {
                self.memory.pending.push((access.clone(), value));
            }
            _ => self.scatter(access, &[value]),
        }
    }

    fn stores_each_lane(&self) -> bool {
        self.mask.active == self.iterations && !self.cx.machine.has_fast_scatter
    }

    /// Stores one value, or, lane by lane, a power of two of them to consecutive elements.
    fn scatter(&mut self, access: &Access, values: &[Expr]) {
        if !self.stores_each_lane() {
            let access = self.gathered(access, self.mask.active.clone());
            return self.emit(StmtKind::Store(access, values[0].clone()));
        }
        let (count, mut rows) = (values.len(), Vec::new());
        for chunk in self.chunks(self.cx.machine.lanes(access.ty.scalar)) {
            for piece in interleave(&values.iter().map(|value| chunk.of(value)).collect::<Vec<_>>()) {
                let piece = self.bind("rows", piece);
                let row = |first| {
                    if count == 1 {
                        lane(&piece, first)
                    } else {
                        pick(std::slice::from_ref(&piece), first..first + count)
                    }
                };
                rows.extend((0..usize::from(chunk.lanes.count)).step_by(count).map(row));
            }
        }
        for ((own, row), chunk) in self.each_lane(access).into_iter().zip(rows).zip(self.chunks(Lanes::ONE)) {
            let store = StmtKind::Store(Access { ty: row.ty(), ..own }, row).at(self.span);
            self.out.extend(when(self.is_iteration(&chunk), vec![store], self.span));
        }
    }

    /// Makes stores that are sorted by address, as rows where they are consecutive.
    fn store_rows(&mut self, stores: &[(Access, Expr)]) {
        let follows = |(first, _): &(Access, Expr), (second, _): &(Access, Expr)| {
            Place::of(first).shifted(first.ty.scalar.bytes()) == Place::of(second)
        };
        for mut run in stores.chunk_by(follows) {
            while let [(first, _), ..] = run {
                let widest = if self.stores_each_lane() {
                    self.segment_lanes().min(self.cx.machine.lanes(first.ty.scalar)).count
                } else {
                    1
                };
                let (row, rest) = run.split_at(1 << run.len().min(widest.into()).ilog2());
                self.scatter(first, &row.iter().map(|(_, value)| value.clone()).collect::<Vec<_>>());
                run = rest;
            }
        }
    }

    /// Makes the stores that were held back.
    pub fn flush_stores(&mut self) {
        let mut pending = std::mem::take(&mut self.memory.pending);
        pending.sort_by_key(|(access, _)| Place::of(access).bytes);
        let Some((first, filler)) = pending.first() else { return };
        let Pattern::Field(fields) = self.pattern(first) else { return self.store_rows(&pending) };
        if pending.len() < fields && (self.cx.machine.masking != Masking::Fast || fields > 4 * pending.len()) {
            return self.store_rows(&pending);
        }
        let mut values = vec![None; fields];
        for (access, value) in &pending {
            values[self.fields_apart(first, &Place::of(access)).unwrap_or(0) as usize] = Some(value);
        }
        let used: Vec<_> = values.iter().map(Option::is_some).collect();
        let gap = used.iter().rev().take_while(|used| !**used).count();
        let gaps = used.contains(&false).then(|| Expr::bool(true).splat(self.lanes()));
        let mask = self.mask.active.clone().or(gaps);
        for chunk in self.chunks(self.cx.machine.lanes(first.ty.scalar)) {
            let parts: Vec<_> = values.iter().map(|value| chunk.of(value.unwrap_or(filler))).collect();
            for (piece, value) in interleave(&parts).into_iter().enumerate() {
                // A store that reached past the last field would stall the next iteration's loads.
                let width = usize::from(chunk.lanes.count);
                let back = if piece + 1 == fields { gap.min(width - 1) } else { 0 };
                let moved = |vector: Expr| {
                    pick(
                        &[vector.clone(), Expr::number(vector.ty(), 0)],
                        (0..width).map(|at| at.checked_sub(back).unwrap_or(width)),
                    )
                };
                let mask = mask.as_ref().map(|mask| moved(piece_mask(&chunk.of(mask), piece, &used)));
                let elements = (piece * width - back) as i64;
                self.emit(StmtKind::Store(
                    self.vector_at(first, &chunk.start, elements, chunk.lanes, mask),
                    moved(value),
                ));
            }
        }
    }
}

fn oriented(vector: Expr, pattern: Pattern) -> Expr {
    if pattern == Pattern::Backward { vector.unary(Op::Reverse) } else { vector }
}

/// The mask for one vector's worth of records: the used fields of the active lanes.
fn piece_mask(lanes: &Expr, piece: usize, used: &[bool]) -> Expr {
    let width = usize::from(lanes.ty().lanes.count);
    let source = |at: usize| if used[at % used.len()] { at / used.len() } else { width };
    pick(&[lanes.clone(), Expr::bool(false).splat(lanes.ty().lanes)], (piece * width..(piece + 1) * width).map(source))
}
