//! Work arrays that need no allocation: an automatic or allocatable array, or a function's result, whose size inlining
//! or specialization has shown to be a small constant, gets a place in the frame. It can then be split into variables.

use std::collections::BTreeMap;

use fhoist_dialects::loops::{Expr, ObjectId, Procedure, Stmt, StmtKind, Storage, visit_stmts};

const MAX_BYTES: i64 = 2048;
/// As for all scratch space.
const ALIGNMENT: u32 = 64;

/// For each scratch object, the values of the sizes that it is reserved with.
#[derive(Default)]
pub struct Sizes(BTreeMap<ObjectId, Vec<Option<i64>>>);

impl Sizes {
    pub fn note(&mut self, object: ObjectId, bytes: &Expr) {
        self.0.entry(object).or_default().push(bytes.as_int());
    }

    /// Adds no more than `spare` bytes to the frame.
    pub fn fix_small_arrays(mut self, procedure: &mut Procedure, mut spare: u64) {
        let mut reservations: BTreeMap<ObjectId, usize> = BTreeMap::new();
        visit_stmts(&procedure.body, &mut |stmt| {
            if let StmtKind::Reserve(object, _) = stmt.kind {
                *reservations.entry(object).or_default() += 1;
            }
        });
        self.0.retain(|object, sizes| {
            let largest = sizes.iter().try_fold(1, |largest, bytes| bytes.map(|bytes| bytes.max(largest)));
            let is_complete = reservations.get(object) == Some(&sizes.len());
            let Some(bytes) = largest.filter(|bytes| is_complete && *bytes <= MAX_BYTES && *bytes as u64 <= spare)
            else {
                return false;
            };
            spare -= bytes as u64;
            procedure.locals[*object].storage = Storage::Stack { bytes: bytes as u64, align: ALIGNMENT };
            procedure.locals[*object].always_present = true;
            true
        });
        if !self.0.is_empty() {
            self.drop_reservations(&mut procedure.body);
        }
    }

    fn drop_reservations(&self, block: &mut Vec<Stmt>) {
        block.retain_mut(|stmt| {
            stmt.blocks_mut().for_each(|inner| self.drop_reservations(inner));
            !matches!(&stmt.kind, StmtKind::Reserve(object, _) | StmtKind::Release(object) if self.0.contains_key(object))
        });
    }
}
