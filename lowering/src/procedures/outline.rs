//! What inlining and specialization need to know of a callee, worked out once.

use std::collections::BTreeSet;

use fhoist_dialects::loops::visit_stmts;
use fhoist_dialects::loops::{Loop, ObjectId, Procedure, Reach, Stmt, StmtKind, Storage, VarId, View};
use rustc_hash::FxHashSet;

use super::Program;
use super::summary::{furthest_reach, is_cold, touched_objects};
use crate::analysis::shape::{constant_length, is_loop, loops_in, objects_in, size, visit_accesses, walks_arrays};

/// A loop of no more iterations is as good as straight code.
pub const SHORT: i64 = 16;
/// The most operations of a routine that is taken for a solver of small systems.
const DENSE_SOLVER: usize = 600;

pub struct Outline {
    pub size: usize,
    pub tree: Tree,
    pub has_long_loops: bool,
    /// Whether it makes a call that may do anything.
    pub calls_out: bool,
    pub frame_bytes: u64,
    pub written: FxHashSet<ObjectId>,
    pub used_in_loops: BTreeSet<ObjectId>,
    /// The objects that it indexes.
    pub arrays: FxHashSet<ObjectId>,
    /// The dummies that it also sees through other views than their own.
    pub overlaid: FxHashSet<ObjectId>,
}

/// Some code with all that it calls, but for calls that end the program.
#[derive(Clone, Copy, Default)]
pub struct Tree {
    pub size: usize,
    /// The most long loops that one access moves with: none for scalar code, one for a column, three for a grid.
    pub rank: usize,
    /// Whether it holds a call that cannot be inlined.
    pub is_open: bool,
}

impl Outline {
    pub fn of(procedure: &Procedure, program: &Program) -> Self {
        let body = &procedure.body;
        let long: Vec<VarId> = loops_in(body).into_iter().filter(|own| is_long(own)).map(|own| own.counter).collect();
        let dummies = procedure.locals.association.dummies.as_deref().unwrap_or_default();
        let (mut arrays, mut overlaid, mut rank) = (FxHashSet::default(), FxHashSet::default(), 0);
        let mut dimensions = 0;
        visit_accesses(body, &mut |access, _| {
            dimensions = access.subscripts.len().max(dimensions);
            arrays.extend((!access.subscripts.is_empty()).then(|| access.object()));
            let dummy = dummies.iter().find(|dummy| dummy.view.object == access.object());
            overlaid.extend(dummy.filter(|dummy| !is_within(&access.view, &dummy.view)).map(|_| access.object()));
        });
        deepest(body, &mut Vec::new(), &mut rank);
        // A factorization of a small dense matrix is three loops deep, but sweeps no grid.
        if (rank, dimensions) == (3, 2) && size(body) <= DENSE_SOLVER {
            rank = 2;
        }
        let mut used_in_loops = BTreeSet::new();
        visit_stmts(body, &mut |stmt| {
            stmt.blocks().filter(|_| is_loop(stmt)).for_each(|inner| used_in_loops.extend(objects_in(inner)));
        });
        let (size, mut tree) = (size(body), callees_of(body, program));
        (tree.size, tree.rank) = (tree.size.saturating_add(size), tree.rank.max(rank));
        Self {
            size,
            tree,
            has_long_loops: !long.is_empty(),
            calls_out: furthest_reach(body) == Reach::Anything,
            frame_bytes: frame_bytes(procedure),
            written: touched_objects(body).1,
            used_in_loops,
            arrays,
            overlaid,
        }
    }
}

pub fn frame_bytes(procedure: &Procedure) -> u64 {
    let bytes = |storage| if let Storage::Stack { bytes, .. } = storage { bytes } else { 0 };
    procedure.locals.objects.iter().map(|object| bytes(object.storage)).sum()
}

fn is_long(inner: &Loop) -> bool {
    let is_in_small_triangle = inner.end.as_int().is_some_and(|end| (2..=SHORT).contains(&end));
    constant_length(inner).map_or(!is_in_small_triangle, |length| length > SHORT)
}

/// Whether the view is `whole`, or that of one of its array components.
fn is_within(view: &View, whole: &View) -> bool {
    view == whole || view.parent().is_some_and(|(records, _)| is_within(&records, whole))
}

/// Raises `rank` to the depth of each nest of long loops. One whose counter no subscript names only repeats its body.
fn deepest(block: &[Stmt], around: &mut Vec<VarId>, rank: &mut usize) {
    *rank = around.len().max(*rank);
    for stmt in block {
        let counter = stmt.as_loop().filter(|inner| is_long(inner) && walks_arrays(inner)).map(|inner| inner.counter);
        around.extend(counter);
        stmt.blocks().for_each(|inner| deepest(inner, around, rank));
        counter.and_then(|_| around.pop());
    }
}

/// The trees of the calls in a block, together.
pub fn callees_of(block: &[Stmt], program: &Program) -> Tree {
    let mut all = Tree::default();
    for stmt in block.iter().filter(|_| !is_cold(block)) {
        let own = match &stmt.kind {
            StmtKind::Call(call) => match program.graph.find(&call.callee).and_then(|callee| program.outline(callee)) {
                Some(outline) => Some(outline.tree),
                None => Some(Tree { is_open: call.reach != Reach::Nothing, ..Tree::default() }),
            },
            _ => None,
        };
        for tree in stmt.blocks().map(|inner| callees_of(inner, program)).chain(own) {
            let size = all.size.saturating_add(tree.size);
            all = Tree { size, rank: all.rank.max(tree.rank), is_open: all.is_open || tree.is_open };
        }
    }
    all
}
