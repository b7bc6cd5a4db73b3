//! Which values differ between the lanes.

use fhoist_dialects::loops::{Expr, Loop, ObjectId, Stmt, StmtKind, VarId, visit_exprs};
use rustc_hash::FxHashMap;

use crate::analysis::effects::assigned_in;
use crate::analysis::liveness::{Vars, exposed};

pub struct Uniformity {
    counter: VarId,
    pub varying: Vars,
    /// The arrays of which each lane has a copy.
    lane_arrays: Vec<ObjectId>,
    /// How often the whole body reads each variable that does not outlive an iteration.
    private_reads: FxHashMap<VarId, usize>,
}

fn count_all_reads(block: &[Stmt]) -> FxHashMap<VarId, usize> {
    let mut reads = FxHashMap::default();
    visit_exprs(block, &mut |expr| expr.as_var().into_iter().for_each(|var| *reads.entry(var).or_default() += 1));
    reads
}

impl Uniformity {
    /// `varying` holds the variables that are known to have a value for each lane.
    pub fn of(outer: &Loop, private: &[VarId], varying: Vars, lane_arrays: Vec<ObjectId>) -> Self {
        let reads = count_all_reads(&outer.body);
        let private_reads = private.iter().map(|var| (*var, reads.get(var).copied().unwrap_or(0))).collect();
        let mut uniformity = Self { counter: outer.counter, varying, lane_arrays, private_reads };
        loop {
            let known = uniformity.varying.len();
            uniformity.spread(&outer.body, None);
            if uniformity.varying.len() == known {
                return uniformity;
            }
        }
    }

    pub fn varies(&self, expr: &Expr) -> bool {
        expr.mentions(self.counter) || self.varies_otherwise(expr)
    }

    /// Whether it varies other than through the loop's counter.
    pub fn varies_otherwise(&self, expr: &Expr) -> bool {
        expr.any(&mut |part| {
            part.as_var().is_some_and(|var| self.varying.contains(&var))
                || part.as_load().is_some_and(|access| self.lane_arrays.contains(&access.object()))
        })
    }

    pub fn is_read_once(&self, var: VarId) -> bool {
        self.private_reads.get(&var) == Some(&1)
    }

    /// Whether the statement sends the lanes along different paths.
    pub fn splits_lanes(&self, stmt: &Stmt) -> bool {
        let mut varies = false;
        if stmt.blocks().next().is_some() {
            stmt.for_each_operand(&mut |operand| varies |= self.varies(operand));
        }
        varies
    }

    /// The variables whose values neither enter nor leave a block, so that lanes which skip it never see them.
    pub fn local_to(&self, block: &[Stmt]) -> Vars {
        let (reads, exposed) = (count_all_reads(block), exposed(block));
        let mut local = assigned_in(block);
        local.retain(|var| !exposed.contains(var) && self.private_reads.get(var) == Some(reads.get(var).unwrap_or(&0)));
        local
    }

    /// `local` is absent where all lanes run the block together.
    fn spread(&mut self, block: &[Stmt], local: Option<&Vars>) {
        for stmt in block {
            if let StmtKind::Assign(var, value) = &stmt.kind {
                let is_partial =
                    local.is_some_and(|local| !local.contains(var)) && self.private_reads.contains_key(var);
                if self.private_reads.contains_key(var) && (is_partial || self.varies(value)) {
                    self.varying.insert(*var);
                }
            } else if self.splits_lanes(stmt) {
                if let Some(inner) = stmt.as_loop().filter(|inner| self.varies(&inner.start) && self.varies(&inner.end))
                {
                    self.varying.insert(inner.counter);
                }
                stmt.blocks().for_each(|inner| self.spread(inner, Some(&self.local_to(inner))));
            } else {
                stmt.blocks().for_each(|inner| self.spread(inner, local));
            }
        }
    }
}
