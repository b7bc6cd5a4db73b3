//! Stores in a vector loop: of consecutive elements, of whole records or rows, or lane by lane.

use super::access::{Pattern, oriented, piece_mask};
use super::held::Held;
use super::shuffle::{interleave, lane, pick, zip};
use super::widen::Widener;
use crate::analysis::place::Place;
use crate::cost::Masking;
use crate::transform::edit::when;
use fhoist_dialects::loops::{Access, Expr, Lanes, StmtKind};

impl Widener<'_, '_> {
    pub fn store(&mut self, access: &Access, value: &Expr) {
        let value = self.expr(value).splat(self.lanes());
        if let Some(copy) = self.lane_copy(access) {
            // A later load can take its value from a whole store, but waits for a masked one.
            let keeps_idle_lanes = copy.mask.is_none() && self.mask.local.is_some();
            let value = if keeps_idle_lanes { self.blend(&value, &Expr::load(copy.clone())) } else { value };
            return self.emit(StmtKind::Store(copy, value));
        }
        // All lanes load before any stores.
        let (value, place, pattern) = (self.bind("stored", value), Place::of(access), self.pattern(access));
        self.forget_held(&place);
        self.flush_before(access);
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
            Pattern::Field(_) if self.memory.neighbours.contains(&place) => {
                let access = self.settled(access);
                self.hold(access, value);
            }
            Pattern::Scattered
                if self.stores_each_lane() && self.legal.is_independent && self.memory.neighbours.contains(&place) =>
            {
                self.hold(access.clone(), value);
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
            let is_active = match self.iterations.as_ref().filter(|_| self.legal.fails_out_of_order) {
                Some(unfailed) => lane(unfailed, chunk.first),
                None => self.is_iteration(&chunk),
            };
            self.out.extend(when(is_active, vec![store], self.span));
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

    pub(super) fn store_record(&mut self, mut pending: Held) {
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
        if self.lanes().scalable {
            let values: Vec<_> = values.iter().map(|value| value.unwrap_or(filler).clone()).collect();
            return self.emit(StmtKind::Store(self.records(first, 0, &used, self.mask.active.as_ref()), zip(&values)));
        }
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
