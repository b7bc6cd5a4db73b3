//! Writes out the iterations of short loops with constant bounds, so that small arrays can become scalars and the
//! long loop around them can be vectorized.
//!
//! A loop that can fill a vector from consecutive elements stays a loop.

use fhoist_dialects::loops::{Loop, Stmt, StmtKind, Storage};

use super::collapse;
use crate::Pass;
use crate::analysis::effects::Effects;
use crate::analysis::failure::is_failure;
use crate::analysis::liveness::Vars;
use crate::analysis::obstacle::Obstacle;
use crate::analysis::place::{Step, apparent_step};
use crate::analysis::shape::{
    constant_length, find_call, has_unit_step, is_plain, length, loops_in, size, visit_accesses,
};
use crate::transform::context::{Context, Order};
use crate::transform::edit::instantiate;

/// Too few iterations to be worth a vector of their own.
const FEW: i64 = 4;
/// Enough for the 27 directions of a lattice.
const MAX_ITERATIONS: i64 = 27;
/// The most fields of a record that vectors can store together.
const MAX_FIELDS: i64 = 8;
const MAX_SIZE: usize = 1200;
/// The largest local array that is worth keeping in registers.
const SMALL_ARRAY_BYTES: u64 = 256;
/// Inside vector lanes, no inner loop needs to stay one for vectors of its own.
const MAX_SIZE_IN_LANES: usize = 4000;

pub fn run(body: &mut Vec<Stmt>, cx: &mut Context) {
    cx.rewrite_loops(body, &Vars::default(), Order::OuterFirst, &mut |cx, outer, span, _| {
        if collapse::has_short_rows(outer, cx) {
            return Some(vec![outer.clone().at(span)]);
        }
        constant_length(outer)?;
        // The rows of a small triangle are too short for vectors, and each waits for the stores of the one before.
        let is_triangle = loops_in(&outer.body).into_iter().any(|inner| length(inner).mentions(outer.counter));
        let pays = |inner: &Loop, length| is_triangle && length <= MAX_FIELDS || pays(inner, length, cx);
        let unroller = Unroller { cx, pays: &pays, max_size: MAX_SIZE };
        let unrolled = match is_plain(&outer.body) || is_triangle && find_call(&outer.body).is_none() {
            true => unroller.unroll(outer).ok_or(Obstacle::Form("it is too long, or can fill vectors as it is")),
            false => Err(Obstacle::Form("it holds a call or a jump")),
        };
        let unrolled = cx.unless_refused(Pass::Unroll, span, unrolled)?;
        cx.applied(Pass::Unroll, span, "its few iterations are written out");
        Some(unrolled)
    });
}

/// For the body of a loop that is to run in lanes: small blocks stay in registers, and records are loaded whole.
pub fn short_loops(body: &mut Vec<Stmt>, cx: &Context) {
    let unroller = Unroller { cx, pays: &|_, length| length <= MAX_FIELDS, max_size: MAX_SIZE_IN_LANES };
    for mut stmt in std::mem::take(body) {
        match stmt.as_loop().and_then(|inner| unroller.unroll(inner)) {
            Some(unrolled) => body.extend(unrolled),
            None => {
                stmt.blocks_mut().for_each(|inner| short_loops(inner, cx));
                body.push(stmt);
            }
        }
    }
}

struct Unroller<'a, 'b> {
    cx: &'a Context<'b>,
    pays: &'a dyn Fn(&Loop, i64) -> bool,
    max_size: usize,
}

impl Unroller<'_, '_> {
    /// The loop as code with no loops, if it and all those inside it are short enough.
    fn unroll(&self, outer: &Loop) -> Option<Vec<Stmt>> {
        let length = constant_length(outer).filter(|&length| has_unit_step(outer) && (self.pays)(outer, length))?;
        let mut unrolled = Vec::new();
        for iteration in 0..length {
            unrolled.extend(self.without_loops(instantiate(
                &outer.body,
                outer.counter,
                &(&outer.start + iteration),
            ))?);
            if size(&unrolled) > self.max_size {
                return None;
            }
        }
        // The start is now evaluated in each iteration.
        (!Effects::of(&outer.body).changes(&outer.start, &self.cx.facts)).then_some(unrolled)
    }

    fn without_loops(&self, block: Vec<Stmt>) -> Option<Vec<Stmt>> {
        let mut result = Vec::new();
        for mut stmt in block {
            match &stmt.kind {
                StmtKind::Loop(inner) => result.extend(self.unroll(inner)?),
                StmtKind::While { .. } | StmtKind::Label(_) => return None,
                _ => {
                    for inner in stmt.blocks_mut().filter(|inner| !is_failure(inner)) {
                        *inner = self.without_loops(std::mem::take(inner))?;
                    }
                    result.push(stmt);
                }
            }
        }
        Some(result)
    }
}

fn pays(outer: &Loop, length: i64, cx: &Context) -> bool {
    let (mut indexes_small_array, mut stores_consecutively) = (false, false);
    visit_accesses(&outer.body, &mut |access, writes| {
        let step = apparent_step(access, outer.counter);
        let is_small = match cx.facts.locals[access.object()].storage {
            Storage::Stack { bytes, .. } => bytes <= SMALL_ARRAY_BYTES,
            Storage::Global(global) => cx.globals[global.0 as usize].constant,
            _ => false,
        };
        let walks_first_dimension = access.subscripts.first().is_some_and(|first| first.mentions(outer.counter));
        indexes_small_array |= is_small && step != Step::Bytes(0);
        stores_consecutively |= writes && !is_small && walks_first_dimension;
    });
    let most = match (indexes_small_array, stores_consecutively) {
        (true, false) => MAX_ITERATIONS,
        (false, false) => 9,
        (true, true) => MAX_FIELDS,
        (false, true) => FEW,
    };
    length <= most
}
