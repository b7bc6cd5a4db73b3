//! Which stack and scratch objects may move into a part, and so live only as long as one call of it.

use std::ops::Range;

use fhoist_dialects::loops::{ExprKind, Locals, ObjectId, Sharing, Stmt, StmtKind, Storage, visit_exprs, visit_stmts};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::shape::accesses_of;

/// For each object, the statements of a block from the first that mentions it to the last.
pub type Extents = FxHashMap<ObjectId, Range<usize>>;

pub struct Census {
    /// How often the whole procedure mentions each object.
    totals: FxHashMap<ObjectId, usize>,
    /// The objects whose content starts anew each time that control reaches their first mention.
    temporaries: FxHashSet<ObjectId>,
}

impl Census {
    pub fn of(body: &[Stmt], locals: &Locals) -> Self {
        let mut census = Self { totals: FxHashMap::default(), temporaries: FxHashSet::default() };
        visit_mentions(body, &mut |object| *census.totals.entry(object).or_default() += 1);
        census.find_temporaries(body, locals);
        visit_stmts(body, &mut |stmt| stmt.blocks().for_each(|inner| census.find_temporaries(inner, locals)));
        census
    }

    /// The objects that a part of the block may own if it holds their whole extent.
    pub fn movable(&self, block: &[Stmt], locals: &Locals, repeats: bool) -> Extents {
        let mut extents = self.confined_to(block, locals);
        extents.retain(|object, _| self.temporaries.contains(object) || !repeats && !locals[*object].visible_to_calls);
        extents
    }

    fn find_temporaries(&mut self, block: &[Stmt], locals: &Locals) {
        let labels: Vec<_> = (0..block.len()).filter(|at| matches!(block[*at].kind, StmtKind::Label(_))).collect();
        for (object, extent) in self.confined_to(block, locals) {
            let next_label = labels.get(labels.partition_point(|at| *at < extent.start));
            if next_label.is_none_or(|at| *at >= extent.end) && starts_anew(object, &block[extent], locals) {
                self.temporaries.insert(object);
            }
        }
    }

    /// The local objects that nothing points to, and that only this block mentions.
    fn confined_to(&self, block: &[Stmt], locals: &Locals) -> Extents {
        let mut found = FxHashMap::<_, (Range<usize>, usize)>::default();
        for at in 0..block.len() {
            visit_mentions(&block[at..=at], &mut |object| {
                let (extent, count) = found.entry(object).or_insert((at..at, 0));
                (extent.end, *count) = (at + 1, *count + 1);
            });
        }
        found.retain(|object, (_, count)| {
            is_local(locals[*object].storage)
                && locals[*object].sharing == Sharing::Exclusive
                && self.totals[object] == *count
        });
        found.into_iter().map(|(object, (extent, _))| (object, extent)).collect()
    }
}

pub fn is_local(storage: Storage) -> bool {
    matches!(storage, Storage::Stack { .. } | Storage::Scratch)
}

/// Whether the statements that mention an object neither read earlier content nor leave any for later.
fn starts_anew(object: ObjectId, extent: &[Stmt], locals: &Locals) -> bool {
    match (&extent[0].kind, locals[object].storage) {
        (StmtKind::Reserve(reserved, _), _) => {
            *reserved == object && extent[extent.len() - 1].kind == StmtKind::Release(object)
        }
        (StmtKind::Store(access, _), Storage::Stack { bytes, .. }) => {
            let mut is_read = false;
            accesses_of(&extent[0], &mut |other, writes| is_read |= !writes && other.object() == object);
            let fills_it = access.object() == object && access.ty.scalar.bytes() as u64 == bytes;
            fills_it && !is_read && !locals[object].visible_to_calls
        }
        _ => false,
    }
}

/// An object may be met several times in one statement.
fn visit_mentions(block: &[Stmt], f: &mut impl FnMut(ObjectId)) {
    visit_stmts(block, &mut |stmt| {
        accesses_of(stmt, &mut |access, _| f(access.object()));
        match &stmt.kind {
            StmtKind::Call(call) => call.reads.iter().chain(&call.writes).for_each(|object| f(*object)),
            StmtKind::Reserve(object, _) | StmtKind::Release(object) => f(*object),
            _ => {}
        }
    });
    visit_exprs(block, &mut |expr| {
        if let ExprKind::Address(object) = expr.kind() {
            f(*object);
        }
    });
}
