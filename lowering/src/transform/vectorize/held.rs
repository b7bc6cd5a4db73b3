//! Holds stores to the fields of records back, so that each record is written once and no load waits for a part of it.

use fhoist_dialects::loops::{Access, Expr};

use super::access::Pattern;
use super::widen::Widener;
use crate::analysis::place::Place;

/// The most neighbouring elements whose stores are held back.
const MAX_ROW: usize = 32;
/// The oldest record is stored when one more than this is begun, since each field takes a register.
const MAX_RECORDS: usize = 6;

/// The values for some fields of one record. No two held stores may touch the same element, in any lanes.
pub(super) type Held = Vec<(Access, Expr)>;

impl Widener<'_, '_> {
    pub(super) fn hold(&mut self, access: Access, value: Expr) {
        let place = Place::of(&access);
        let is_own = |record: &Held| record.iter().all(|(field, _)| self.fields_apart(field, &place).is_some());
        let position = self.memory.held.iter().position(is_own).unwrap_or_else(|| {
            self.memory.held.push(Held::new());
            self.memory.held.len() - 1
        });
        let pattern = self.pattern(&access);
        self.memory.held[position].push((access, value));
        if pattern == Pattern::Field(self.memory.held[position].len()) {
            self.flush_record(position);
        } else if self.memory.held.len() > MAX_RECORDS {
            self.flush_record(0);
        }
    }

    /// What a load would find, if it is held back.
    pub(super) fn held_value(&self, place: &Place) -> Option<Expr> {
        let mut fields = self.memory.held.iter().flatten();
        fields.find(|(field, _)| Place::of(field) == *place).map(|(_, value)| value.clone())
    }

    /// Drops a held store that a new one overwrites.
    pub(super) fn forget_held(&mut self, place: &Place) {
        self.memory.held.iter_mut().for_each(|record| record.retain(|(field, _)| Place::of(field) != *place));
        self.memory.held.retain(|record| !record.is_empty());
    }

    /// Makes the stores that must come before this access.
    pub(super) fn flush_before(&mut self, access: &Access) {
        let place = Place::of(access);
        while let Some(position) = self
            .memory
            .held
            .iter()
            .position(|record| record.iter().any(|(field, _)| self.may_meet(field, access, &place)))
        {
            self.flush_record(position);
        }
    }

    pub(super) fn flush_stores(&mut self) {
        while !self.memory.held.is_empty() {
            self.flush_record(0);
        }
    }

    fn flush_record(&mut self, position: usize) {
        let record = self.memory.held.remove(position);
        self.store_record(record);
    }

    /// Whether any lane of the access may touch what any lane of the held store does.
    fn may_meet(&self, held: &Access, access: &Access, place: &Place) -> bool {
        let is_other_field = self.fields_apart(held, place).is_some_and(|apart| apart != 0);
        // Independent iterations can only meet themselves.
        let is_elsewhere = self.legal.is_independent && Place::of(held).is_apart_from(place);
        self.cx.facts.may_alias(held, access) && !is_other_field && !is_elsewhere
    }

    /// How many fields `place` lies after the stored one, if both are in one record.
    pub(super) fn fields_apart(&self, stored: &Access, place: &Place) -> Option<i64> {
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
}
