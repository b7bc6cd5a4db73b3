//! Guesses at how many iterations loops have.

use std::collections::BTreeMap;

use fhoist_dialects::loops::{Expr, Loop, Op, Stmt, StmtKind, VarId, visit_stmts};
use fhoist_frontend::Span;
use rustc_hash::FxHashMap;

use crate::analysis::constraints::alternatives;
use crate::analysis::liveness::Vars;
use crate::analysis::poly::Poly;
use crate::analysis::shape::{constant_length, loops_in, visit_accesses};

/// The usual extent of an array of each rank, from 1: the more dimensions, the shorter each.
const EXTENT_BY_RANK: [f64; 5] = [1000.0, 400.0, 64.0, 20.0, 10.0];
/// A loop over the offsets of a stencil or a filter.
const OFFSETS: f64 = 6.0;
/// A loop that nothing is known of.
pub const UNKNOWN_TRIPS: f64 = 16.0;

/// The guesses are made on the nest as the source has it, and follow its counters through the transforms.
#[derive(Debug, Default)]
pub struct Trips(FxHashMap<VarId, f64>);

impl Trips {
    pub fn guess(&mut self, nest: &[Stmt], most: f64, recorded: &BTreeMap<Span, f64>) {
        let (loops, mut loaded) = (loops_in(nest), Vars::default());
        visit_stmts(nest, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(var, value) if value.any(&mut |part| part.as_load().is_some()) => loaded.extend([*var]),
            _ => {}
        });
        for inner in &loops {
            // Bounds that come from an index array are those of a sparse row.
            let is_loaded =
                |part: &Expr| part.as_load().is_some() || part.as_var().is_some_and(|var| loaded.contains(&var));
            let is_sparse = [&inner.start, &inner.end].iter().any(|bound| bound.any(&mut |part| is_loaded(part)));
            self.0.insert(inner.counter, guess(inner, &loops, is_sparse).min(most));
        }
        visit_stmts(nest, &mut |stmt| {
            if let (Some(inner), Some(trips)) = (stmt.as_loop(), recorded.get(&stmt.span)) {
                self.0.insert(inner.counter, trips.max(1.0));
            }
        });
    }

    pub fn set(&mut self, counter: VarId, trips: f64) {
        self.0.insert(counter, trips);
    }

    pub fn inherit(&mut self, original: VarId, copy: VarId) {
        match self.0.get(&original) {
            Some(&trips) => self.0.insert(copy, trips),
            None => self.0.remove(&copy),
        };
    }

    /// The number of counter values that the loop covers, whatever its step.
    pub fn length(&self, inner: &Loop) -> f64 {
        constant_length(inner)
            .map_or_else(|| self.0.get(&inner.counter).copied().unwrap_or(UNKNOWN_TRIPS), |length| length.max(1) as f64)
    }
}

fn guess(inner: &Loop, nest: &[&Loop], is_sparse: bool) -> f64 {
    let (mut trips, mut is_offset, mut moves_store) = (EXTENT_BY_RANK[0], false, false);
    visit_accesses(&inner.body, &mut |access, writes| {
        for (index, dim) in
            access.subscripts.iter().zip(&access.view.dims).filter(|(index, _)| index.mentions(inner.counter))
        {
            let known = dim.extent.as_ref().and_then(|extent| extent.as_int()).filter(|extent| *extent > 1);
            trips = trips.min(
                known.map_or(EXTENT_BY_RANK[access.subscripts.len().min(EXTENT_BY_RANK.len()) - 1], |extent| {
                    extent as f64
                }),
            );
            let adds = |other: &&Loop| {
                other.counter != inner.counter
                    && Poly::of(index).linear_in(other.counter).is_some_and(|(factor, _)| factor.abs() == 1)
            };
            is_offset |= Poly::of(index).linear_in(inner.counter).is_some() && nest.iter().any(adds);
            moves_store |= writes;
        }
    });
    let starts = alternatives(&inner.start, &Op::Max);
    let ends = alternatives(&inner.end, &Op::Min);
    let limits =
        starts.iter().flat_map(|start| ends.iter().filter_map(|end| Poly::difference(end, start).as_constant()));
    let most = if is_offset && !moves_store {
        OFFSETS
    } else if is_sparse {
        UNKNOWN_TRIPS
    } else {
        trips
    };
    limits.fold(trips.min(most), |trips, limit| trips.min(limit.max(0) as f64 + 1.0))
}
