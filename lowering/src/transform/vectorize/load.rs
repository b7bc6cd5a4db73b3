//! Loads in a vector loop, each by the cheapest means that its addresses allow: one scalar, consecutive elements,
//! whole records and shuffles, one load for each lane, or a gather.

use super::access::{Chunk, Pattern, oriented, piece_mask};
use super::shuffle::{concat, deinterleave, pick, unzip};
use super::widen::{Mask, Widener};
use crate::Pass;
use crate::analysis::place::Place;

use fhoist_dialects::loops::{Access, Expr, Lanes, Op};
use rustc_hash::FxHashSet;
use std::rc::Rc;

impl Widener<'_, '_> {
    pub fn load(&mut self, access: &Access) -> Expr {
        if let Some(copy) = self.lane_copy(access) {
            return Expr::load(copy);
        }
        let place = Place::of(access);
        if let Some(value) = self.held_value(&place) {
            return value;
        }
        self.flush_before(access);
        let is_safe = self.memory.safe.contains(&place);
        let mask = if is_safe { self.iterations.clone() } else { self.mask.active.clone() };
        let neighbours = if is_safe { self.memory.safe.clone() } else { self.memory.neighbours.clone() };
        match self.pattern(access) {
            Pattern::Shared => {
                let value = Expr::load(self.settled(access));
                if is_safe { value } else { self.if_any_lane(value) }
            }
            pattern @ (Pattern::Forward | Pattern::Backward) => {
                if mask.is_none()
                    && pattern == Pattern::Forward
                    && let Some(value) = self.load_between(access, &place, &neighbours)
                {
                    return value;
                }
                let access = self.settled(access);
                let load = |chunk: &Chunk| {
                    oriented(Expr::load(self.consecutive(&access, chunk, pattern, mask.as_ref())), pattern)
                };
                concat(self.chunks(self.lanes()).iter().map(load).collect())
            }
            Pattern::Field(fields) => self.load_field(access, fields, &neighbours, mask.as_ref()),
            Pattern::Scattered => self.load_by_cases(access).unwrap_or_else(|| {
                let prefers_gather = self.prefers_gather(access, &neighbours);
                if mask != self.iterations || prefers_gather {
                    Expr::load(self.gathered(access, mask))
                } else {
                    self.load_each_lane(access, &neighbours)
                }
            }),
        }
    }

    /// Picks the lanes out of two vectors on either side that are loaded anyway. A shuffle is cheaper than a load that
    /// straddles two cache lines, as nearly all do that are as long as one.
    fn load_between(&mut self, access: &Access, place: &Place, neighbours: &FxHashSet<Place>) -> Option<Expr> {
        let (size, register) = (access.ty.scalar.bytes(), self.cx.machine.lanes(access.ty.scalar));
        let width = i64::from(register.count);
        if !self.registers.realigns
            || size < 4
            || self.segment_lanes() < register
            || self.legal.stored.contains(&access.object())
        {
            return None;
        }
        let is_loaded = |elements: &i64| neighbours.contains(&place.shifted(elements * size));
        let below = (1 - width..0).find(is_loaded)?;
        let above = (1..=below + width).rev().find(is_loaded)?;
        let access = self.settled(access);
        let load = |chunk: &Chunk| {
            let sides = [below, above]
                .map(|elements| Expr::load(self.vector_at(&access, &chunk.start, elements, chunk.lanes, None)));
            pick(
                &sides,
                (0..width).map(|lane| if lane - below < width { lane - below } else { width + lane - above } as usize),
            )
        };
        let value = concat(self.chunks(register).iter().map(load).collect());
        let name = &self.cx.facts.locals[access.object()].name;
        self.cx.applied(
            Pass::Realign,
            self.span,
            format!("neighbours in `{name}` are shuffled out of the vectors on either side"),
        );
        Some(value)
    }

    /// A slow gather still beats taking apart sixteen computed subscripts that nothing else uses (Zen 5,
    /// `kirchhoff_migration`). No gather beats loading rows.
    fn prefers_gather(&self, access: &Access, neighbours: &FxHashSet<Place>) -> bool {
        let (place, size, machine, uniformity) =
            (Place::of(access), access.ty.scalar.bytes(), self.cx.machine, &self.legal.uniformity);
        let is_in_row = [size, -size].iter().any(|bytes| neighbours.contains(&place.shifted(*bytes)));
        let is_computed = |unknown: &Expr| {
            uniformity.varies_otherwise(unknown)
                && unknown.as_var().map_or(unknown.as_op().is_some(), |var| uniformity.is_read_once(var))
        };
        let is_wide = machine.lanes(access.ty.scalar).min(self.lanes()).count >= 16 && machine.gathers_sixteen();
        self.lanes().scalable
            || !is_in_row && (machine.has_fast_gather() || is_wide && place.unknowns().any(is_computed))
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
        if self.lanes().scalable {
            return unzip(&Expr::load(self.records(&access, member, &used, mask)), fields, member);
        }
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
}
